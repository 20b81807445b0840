"""A stand-in for a person, for tests and benchmarks. It chooses by a stated rule, and sometimes errs."""

import math
from collections.abc import Callable

import numpy as np

from arcade_dqn.settings.run import Script
from arcade_dqn.teaching.choices import FIRST_CHOICES, LEFT_IS_BETTER, Answer

# How much each rule likes a clip, given the game's own rewards in it.
RULES: dict[str, Callable[[np.ndarray], float]] = {
    "score": lambda rewards: rewards.sum(),
    "opposite": lambda rewards: -rewards.sum(),
    "rally": lambda rewards: -abs(rewards).sum(),
}
EARLY_SHARE = 0.2  # of its choices come before learning starts
TEACHING_SHARE = 0.8  # of the budget, over which the rest are spread


class ScriptedTeacher:
    def __init__(self, settings: Script, rng: np.random.Generator) -> None:
        self._settings, self._liking, self._rng = settings, RULES[settings.kind], rng

    def choices_due(self, progress: float) -> int:
        share = EARLY_SHARE + (1 - EARLY_SHARE) * progress / TEACHING_SHARE
        return min(self._settings.choices, max(FIRST_CHOICES, math.ceil(share * self._settings.choices)))

    def choose(self, left_rewards: np.ndarray, right_rewards: np.ndarray) -> Answer:
        lead = self._liking(left_rewards) - self._liking(right_rewards)
        answer: Answer = "left" if lead > 0 else "right" if lead < 0 else "equal"
        if self._rng.random() < self._settings.teacher_errors:
            return [other for other in LEFT_IS_BETTER if other != answer][self._rng.integers(2)]
        return answer
