"""Keeping score: finished episodes, their moving mean, and the share of points won."""

from __future__ import annotations

from collections import deque
from statistics import fmean
from typing import Any

import numpy as np

from arcade_dqn.config.settings import Settings
from arcade_dqn.envs.catalog import PONG
from arcade_dqn.envs.game_group import Steps

RECENT_POINTS = 200


class Scoreboard:
    def __init__(self, settings: Settings) -> None:
        self.episodes = 0
        self.finds = 0  # steps that ended a return, or paid otherwise than the one before
        self._latest_rewards = np.zeros(settings.games)
        self._has_points = settings.env == PONG
        self._judged_by_points = self._has_points and settings.best_by == "snapshot"
        self._is_taught = settings.teacher != "game"
        self._scores = np.zeros(settings.games)
        self._lengths = np.zeros(settings.games, np.int64)
        self._recent_scores: deque[float] = deque(maxlen=settings.mean_window)
        self._recent_points: deque[bool] = deque(maxlen=RECENT_POINTS)

    def record(self, steps: Steps) -> list[tuple[int, float, int]]:
        """Returns the number, score and length of each episode that has just finished."""
        self._scores = (self._scores + steps.rewards) * ~steps.restarted
        self._lengths = (self._lengths + 1) * ~steps.restarted
        is_new = (steps.rewards != self._latest_rewards) & (self._lengths > 1)
        self.finds += int((is_new | steps.terminal).sum())
        self._latest_rewards = steps.rewards
        if self._has_points:
            self._recent_points.extend((steps.rewards[steps.rewards != 0] > 0).tolist())
        finished = []
        for game in np.flatnonzero(steps.over):
            self.episodes += 1
            self._recent_scores.append(float(self._scores[game]) + 0.0)
            finished.append((self.episodes, self._recent_scores[-1], int(self._lengths[game])))
        return finished

    @property
    def mean_score(self) -> float | None:
        return fmean(self._recent_scores) if self._recent_scores else None

    @property
    def points_won(self) -> float | None:
        return fmean(self._recent_points) if self._recent_points else None

    @property
    def form(self) -> float | None:
        """How well the agent plays now. Whole games of Pong are too long to tell."""
        if self._is_taught:  # the score must not pick its model, so the latest counts as the best
            return None
        return self.points_won if self._judged_by_points else self.mean_score

    def state(self) -> dict[str, Any]:
        return {
            "episodes": self.episodes,
            "finds": self.finds,
            "latest_rewards": self._latest_rewards,
            "scores": self._scores,
            "lengths": self._lengths,
            "recent_scores": list(self._recent_scores),
            "recent_points": list(self._recent_points),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.episodes, self._scores, self._lengths = state["episodes"], state["scores"], state["lengths"]
        self.finds = state.get("finds", 0)
        self._latest_rewards = state.get("latest_rewards", self._latest_rewards)
        self._recent_scores.extend(state["recent_scores"])
        self._recent_points.extend(state["recent_points"])
