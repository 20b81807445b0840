"""Keeping score: finished episodes, their moving mean, and the share of points won."""

from collections import deque
from statistics import fmean
from typing import Any

import numpy as np

from arcade_dqn.envs.vector import Steps

RECENT_POINTS = 200


class Scoreboard:
    def __init__(self, games: int, window: int, has_points: bool) -> None:
        self.episodes = 0
        self.surprises = 0  # steps that ended a return, or paid otherwise than the one before
        self.recent_scores: deque[float] = deque(maxlen=window)
        self.recent_points: deque[bool] = deque(maxlen=RECENT_POINTS if has_points else 0)
        self.scores, self.latest_rewards = np.zeros(games), np.zeros(games)
        self.lengths = np.zeros(games, np.int64)

    def record(self, steps: Steps, most_episodes: float) -> list[tuple[int, float, int]]:
        """Returns the number, score and length of each episode that has just finished."""
        self.scores = (self.scores + steps.rewards) * ~steps.restarted
        self.lengths = (self.lengths + 1) * ~steps.restarted
        is_new = (steps.rewards != self.latest_rewards) & (self.lengths > 1)
        self.surprises += int((is_new | steps.terminal).sum())
        self.latest_rewards = steps.rewards
        if self.recent_points.maxlen:
            self.recent_points.extend((steps.rewards[steps.rewards != 0] > 0).tolist())
        finished = []
        for game in np.flatnonzero(steps.over):
            if self.episodes < most_episodes:
                self.episodes += 1
                self.recent_scores.append(float(self.scores[game]) + 0.0)
                finished.append((self.episodes, self.recent_scores[-1], int(self.lengths[game])))
        return finished

    @property
    def mean_score(self) -> float | None:
        return fmean(self.recent_scores) if self.recent_scores else None

    @property
    def points_won(self) -> float | None:
        return fmean(self.recent_points) if self.recent_points else None

    def state(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, deque) else value for name, value in vars(self).items()
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name, value in vars(self).items():
            if isinstance(value, deque):
                value.extend(state[name])
            else:
                setattr(self, name, state[name])
