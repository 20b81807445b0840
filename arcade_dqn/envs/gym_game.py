"""Any Gymnasium environment with discrete actions, as a game for the trainer."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Any

import gymnasium
import numpy as np

from arcade_dqn.config.settings import Rules, View
from arcade_dqn.envs.game import Outcome
from arcade_dqn.envs.sight import Sight
from arcade_dqn.errors import ArcadeError, explain


def make_env(env: str, **options: Any) -> gymnasium.Env:
    try:
        with redirect_stdout(sys.stderr):  # where a library's greeting spoils no JSON
            return gymnasium.make(env, **options)
    except Exception as error:
        raise ArcadeError(f"{env} can't be started. {explain(error)}") from None


class GymGame:
    def __init__(self, rules: Rules, view: View, rng: np.random.Generator) -> None:
        self.env, self._rng, self._rules = make_env(rules.env), rng, rules
        self._sight = Sight(self.env.observation_space, view)
        space: Any = self.env.action_space
        self._actions = [int(space.start) + action for action in view.actions or range(space.n)]

    def reset(self) -> np.ndarray:
        observation, _ = self.env.reset(seed=int(self._rng.integers(2**31)))
        return self._sight(observation)

    def step(self, action: int, rival_action: int) -> Outcome:
        observation, reward, terminated, truncated, _ = self.env.step(self._actions[action])
        terminal = terminated or (self._rules.return_ends == "point" and reward != 0)
        frame = self._sight(observation)
        return Outcome(frame, float(reward), terminal, terminated or truncated)

    def state(self) -> dict[str, Any] | None:
        return None

    def restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError("Gymnasium has no way to save an environment")
