"""How much of its budget a run has spent."""

import math
import time

from arcade_dqn.settings.run import Budget

FINALS_SHARE = 0.06  # of a run, for the evaluation games that choose its best model
LONGEST_FINALS_SECONDS, SAVING_SECONDS = 20.0, 2.5


class Clock:
    """A budget in minutes covers the whole run, so learning leaves time for the finals and for saving."""

    def __init__(self, budget: Budget, has_finals: bool, started: float) -> None:
        self._budget, self._zero = budget, started
        self.idle_seconds = 0.0  # spent in starting up. Schedules run over the rest.
        self.checkpoint_seconds = 0.0  # that the latest one took
        self.end = budget.minutes * 60 or math.inf
        self._finals_seconds = min(FINALS_SHARE * self.end, LONGEST_FINALS_SECONDS) * has_finals

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._zero

    def move(self, seconds: float) -> None:
        self._zero -= seconds

    @property
    def finals_end(self) -> float:
        return self.end - min(SAVING_SECONDS, 0.1 * self.end)

    def progress(self, step: int, episodes: int, seconds: float | None = None) -> float:
        """Of several budgets, the first to run out counts."""
        learning_end = self.finals_end - max(self._finals_seconds, self.checkpoint_seconds)
        trained = (self.seconds if seconds is None else seconds) - self.idle_seconds
        by_time = trained / (learning_end - self.idle_seconds) if learning_end > self.idle_seconds else 1
        by_count = step / (self._budget.steps or math.inf), episodes / (self._budget.episodes or math.inf)
        return min(1.0, max(by_time, *by_count))
