"""A run's metrics as arrays, kept up to date while it trains."""

from typing import Literal, Self

import numpy as np

from arcade_dqn.runs.metrics import Episode, Follower, Status
from arcade_dqn.runs.run_folder import RunFolder

Axis = Literal["episodes", "steps", "seconds"]
AXES: tuple[Axis, ...] = ("episodes", "steps", "seconds")
Measure = Literal["score", "eval", "loss", "q", "return", "epsilon", "points_won"]
Curve = tuple[np.ndarray, np.ndarray]  # places along an axis, and the values there
# What a chart can show. Beside the Q-values, it also draws the returns.
TITLES: dict[Measure, str] = {
    "score": "score",
    "eval": "evaluation score",
    "loss": "loss",
    "q": "Q-value",
}
STATUS_FIELD: dict[Measure, str] = {
    "eval": "eval_score",
    "loss": "loss",
    "q": "mean_q",
    "return": "mean_return",
    "epsilon": "epsilon",
    "points_won": "points_won",
}
_COLUMNS = ("episodes", "step", "seconds", "eval_step", *STATUS_FIELD.values())


def moving_mean(values: np.ndarray, window: int) -> np.ndarray:
    """The mean of each value and those before it, `window` at most."""
    if window == 1:
        return values
    sums = np.concatenate([[0.0], np.cumsum(values)])
    ends = np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)


def is_logarithmic(measure: Measure, values: np.ndarray) -> bool:
    """Whether they span so many powers of ten that only such a scale shows them."""
    return measure == "loss" and len(values) > 0 and bool(values.max() > 100 * values.min())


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
        self._statuses = np.empty((0, len(_COLUMNS)))
        self.status: Status | None = None
        self.notice: str | None = None
        self.largest_reward = 0.0

    def refresh(self, most_bytes: int) -> bool:
        """Read on. Returns whether anything changed."""
        lines, rewritten = self._follower.read(most_bytes)
        if rewritten:
            self._clear()
        self.add(lines)
        return bool(lines) or rewritten

    def add(self, lines: list[Episode | Status]) -> None:
        episodes = [(e.episode, e.step, e.seconds, e.score) for e in lines if isinstance(e, Episode)]
        statuses = [line for line in lines if isinstance(line, Status)]
        if episodes:
            self._episodes = np.concatenate([self._episodes, episodes])
        if statuses:
            rows = [[getattr(status, name) for name in _COLUMNS] for status in statuses]
            self._statuses = np.concatenate([self._statuses, np.array(rows, float)])
            self.status = statuses[-1]
            self.notice = next((s.notice for s in statuses if s.notice), self.notice)
            self.largest_reward = max(self.largest_reward, *(s.largest_reward or 0 for s in statuses))

    def scores(self, axis: Axis) -> Curve:
        return self._episodes[:, AXES.index(axis)], self._episodes[:, 3]

    def measured(self, measure: Measure, axis: Axis) -> Curve:
        if measure == "score":
            return self.scores(axis)
        along, values = (
            self._statuses[:, AXES.index(axis)],
            self._statuses[:, _COLUMNS.index(STATUS_FIELD[measure])],
        )
        is_known = values > 0 if measure == "loss" else ~np.isnan(values)  # no update yet is no loss
        if measure == "eval" and is_known.any():  # it belongs where its snapshot was saved
            return np.interp(self._statuses[is_known, 3], self._statuses[:, 1], along), values[is_known]
        return along[is_known], values[is_known]

    def smoothed(self, measure: Measure, axis: Axis, window: int = 0) -> Curve:
        """Unless a window is given, scores get the run's own, and the rest none."""
        along, values = self.measured(measure, axis)
        return along, moving_mean(values, window or (self.window if measure == "score" else 1))
