"""The values that change over a run. Each is a Schedule."""

from typing import NamedTuple

from arcade_dqn.settings.learning import DecayingEpsilon, Exploration, Learning

LAST_LEARNING_RATE_SHARE = 0.03


class Schedule(NamedTuple):
    """A value that goes straight from `start` to `end`, while some clock runs from `begins` to `ends`."""

    start: float
    end: float
    begins: float = 0.0
    ends: float = 1.0

    def __call__(self, now: float) -> float:
        if now >= self.ends:
            return self.end
        through = (now - self.begins) / (self.ends - self.begins) if now > self.begins else 0
        return self.start + (self.end - self.start) * through


class Rates(NamedTuple):
    epsilon: float
    gamma: float
    learning_rate: float


class Schedules:
    def __init__(self, learning: Learning, exploration: Exploration) -> None:
        self._exploration, self.explored = exploration, 0.0
        self._epsilon = Schedule(exploration.epsilon_start, exploration.epsilon_end)
        # A short horizon finds the winning shots sooner. A long one then learns not to gamble on them.
        late = learning.late_steps
        self._gamma = Schedule(learning.gamma, learning.late_gamma or learning.gamma, late, 2 * late)
        rate, share, last = learning.learning_rate, learning.anneal_share, LAST_LEARNING_RATE_SHARE
        self._learning_rate = Schedule(rate, last * rate if share else rate, 1 - share, 1 - last * share)

    def at(self, progress: float, step: int, episodes: int = 0, surprises: int = 0) -> Rates:
        """`progress` is the share of the budget that is spent."""
        way = self._exploration.epsilon_schedule
        # Never backward: a run that is given more budget must not start to explore again.
        if isinstance(way, DecayingEpsilon):
            self.explored = max(self.explored, episodes, progress * way.decay_episodes)
            epsilon = max(self._epsilon.end, self._epsilon.start * way.epsilon_decay**self.explored)
        else:
            clocks = ((step, way.epsilon_steps), (progress, way.epsilon_share))
            spent = max(now / span for now, span in clocks if span)
            if way.epsilon_finds:  # while all steps pay the same, there is nothing to be greedy for
                spent = min(spent, max(surprises / way.epsilon_finds, 2 * progress - 1))
            self.explored = max(self.explored, spent)
            epsilon = self._epsilon(self.explored)
        return Rates(epsilon, self._gamma(step), self._learning_rate(progress))
