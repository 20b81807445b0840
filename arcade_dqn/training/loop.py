"""The one loop: act, learn while the games move, remember what happened."""

from typing import Any, Protocol

import numpy as np

from arcade_dqn import seeds
from arcade_dqn.agents.protocols import Learner
from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import State, Steps
from arcade_dqn.settings.environment import Rules, View
from arcade_dqn.settings.learning import Exploration
from arcade_dqn.training.rewards import Rewards
from arcade_dqn.training.schedules import Rates
from arcade_dqn.training.shaping import Shaping


class Envs(Protocol):
    """Games that are played side by side."""

    size: int

    def reset(self) -> Steps: ...
    def send(self, actions: np.ndarray) -> None: ...
    def receive(self) -> Steps: ...
    def state(self) -> list[State]: ...
    def restore(self, states: list[State]) -> None: ...


class Loop:
    def __init__(
        self, envs: Envs, learner: Learner, exploration: Exploration, action_count: int, seed: int
    ) -> None:
        self.envs, self.learner = envs, learner
        self._exploration, self._action_count = exploration, action_count
        self.step, self.actions = 0, np.zeros(envs.size, np.int64)  # the latest
        self.shaping: Shaping | None = None
        self.rewards = Rewards(Rules())
        self._rng = np.random.default_rng([seed, seeds.EXPLORING])

    def begin(self, view: View) -> None:
        first = self.envs.reset()
        self.history = History.begin(view, first.frames, first.masks)
        self.learner.remember(self.actions, first)

    def advance(self, rates: Rates) -> Steps:
        """One step in every game."""
        # ε-greedy: mostly the action that the learner values most, now and then any other.
        actions = self.learner.choose(self.history)
        explorers = np.flatnonzero(self._rng.random(len(actions)) < rates.epsilon)
        actions[explorers] = self._random_actions(explorers)
        self.envs.send(actions)

        # The games are busy in their own processes, so this costs no extra time.
        self.learner.learn(self.step, rates.gamma, rates.learning_rate)

        steps = self.envs.receive()
        shaped = self.shaping(self.history.frames[:, -1], actions, steps) if self.shaping else steps
        self.experience = self.rewards(shaped)
        self.learner.remember(actions, self.experience)
        self.history.push(actions, steps.frames, steps.restarted, steps.masks)
        self.step, self.actions = self.step + int((~steps.restarted).sum()), actions
        return steps

    def _random_actions(self, games: np.ndarray) -> np.ndarray:
        """Repeating the latest finds a goal that takes a run-up, and fresh ones a goal that takes care."""
        masks, exploration, rng = self.history.masks, self._exploration, self._rng
        if masks is None:
            fresh = rng.integers(self._action_count, size=len(games))
        else:
            fresh = (masks[games] + rng.random(masks[games].shape)).argmax(1)
        if not exploration.epsilon_repeat:
            return fresh
        chances = exploration.epsilon_repeat * (games < exploration.repeating_games * self.envs.size)
        may_repeat = True if masks is None else masks[games, self.actions[games]]
        return np.where(rng.random(len(games)) < chances * may_repeat, self.actions[games], fresh)

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "rng": self._rng.bit_generator.state,
            "frames": self.history.frames,
            "actions": self.history.actions,
            "latest": self.actions,
            "first_rewards": np.array(self.rewards.first_sizes),
            "games": self.envs.state(),
            "learner": self.learner.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.actions, self._rng.bit_generator.state = state["step"], state["latest"], state["rng"]
        self.history = History(np.asarray(state["frames"]), state["actions"])
        self.rewards.first_sizes = [*map(float, state.get("first_rewards", ()))]
        self.envs.restore(state["games"])
        self.learner.restore(state["learner"])
