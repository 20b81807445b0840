"""A run's metrics as arrays, kept up to date while it trains."""

from typing import Literal, Self

import numpy as np

from arcade_dqn.runs.metrics import Episode, Follower, Status
from arcade_dqn.runs.run_folder import RunFolder

Axis = Literal["episodes", "steps", "seconds"]
AXES: tuple[Axis, ...] = ("episodes", "steps", "seconds")


def moving_mean(values: np.ndarray, window: int) -> np.ndarray:
    """The mean of each value and those before it, `window` at most."""
    sums = np.concatenate([[0.0], np.cumsum(values)])
    ends = np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)


class Curves:
    """Each table has a row for each line. Its first columns are the three AXES."""

    def __init__(self, run: RunFolder, window: int) -> None:
        self.run, self.window = run, window
        self._follower = Follower(run.metrics)
        self._clear()

    @classmethod
    def of(cls, run: RunFolder) -> Self:
        curves = cls(run, run.settings().keeping.mean_window)
        while curves.refresh(1_000_000):
            pass
        return curves

    def _clear(self) -> None:
        self._episodes = np.empty((0, 4))
        self._statuses = np.empty((0, 5))
        self.status: Status | None = None
        self.notice: str | None = None

    def refresh(self, most_bytes: int) -> bool:
        """Read on. Returns whether anything changed."""
        lines, rewritten = self._follower.read(most_bytes)
        if rewritten:
            self._clear()
        episodes = [(e.episode, e.step, e.seconds, e.score) for e in lines if isinstance(e, Episode)]
        statuses = [line for line in lines if isinstance(line, Status)]
        if episodes:
            self._episodes = np.concatenate([self._episodes, episodes])
        if statuses:
            rows = [(s.episodes, s.step, s.seconds, s.epsilon, s.points_won) for s in statuses]
            self._statuses = np.concatenate([self._statuses, np.array(rows, float)])
            self.status = statuses[-1]
            self.notice = next((s.notice for s in statuses if s.notice), self.notice)
        return bool(lines) or rewritten

    def scores(self, axis: Axis) -> tuple[np.ndarray, np.ndarray]:
        return self._episodes[:, AXES.index(axis)], self._episodes[:, 3]

    def mean_scores(self, axis: Axis) -> tuple[np.ndarray, np.ndarray]:
        along, scores = self.scores(axis)
        return along, moving_mean(scores, self.window)

    def epsilons(self, axis: Axis) -> tuple[np.ndarray, np.ndarray]:
        return self._statuses[:, AXES.index(axis)], self._statuses[:, 3]

    def points_won(self, axis: Axis) -> tuple[np.ndarray, np.ndarray]:
        known = self._statuses[~np.isnan(self._statuses[:, 4])]
        return known[:, AXES.index(axis)], known[:, 4]
