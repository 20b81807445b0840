"""The arenas as Gymnasium environments: one game, or many that step together."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from arcade_dqn.envs.bananas import senses
from arcade_dqn.envs.bananas.arena import ACTIONS, EPISODE_STEPS, Arenas
from arcade_dqn.envs.bananas.drawing import draw

STEPS_A_SECOND = 15


def _observation_space(pixels: bool) -> Box:
    if pixels:
        return Box(0, 255, (senses.PICTURE_ROWS, senses.PICTURE_COLUMNS, 3), np.uint8)
    return Box(np.array([0] * 35 + [-1] * 2, np.float32), 1)


class BananaEnv(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": STEPS_A_SECOND}  # noqa: RUF012

    def __init__(self, pixels: bool = False, render_mode: str | None = None) -> None:
        self.observation_space, self.action_space = _observation_space(pixels), Discrete(len(ACTIONS))
        self.arenas, self.render_mode, self._pixels = Arenas(1), render_mode, pixels
        self._sense = senses.pictures if pixels else senses.numbers

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.arenas.reset(0, self.np_random)
        return self._sense(self.arenas)[0], {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        if action not in ACTIONS:
            raise ValueError(f"The action should be 0, 1, 2 or 3, not {action}.")
        reward = float(self.arenas.step(np.array([action]))[0])
        return self._sense(self.arenas)[0], reward, False, bool(self.arenas.steps[0] >= EPISODE_STEPS), {}

    def render(self) -> Any:
        return draw(self.arenas, self._pixels) if self.render_mode else None


class BananaVectorEnv(VectorEnv):
    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int = 1, pixels: bool = False) -> None:
        self.num_envs, self.arenas = num_envs, Arenas(num_envs)
        self.single_observation_space = _observation_space(pixels)
        self.single_action_space = Discrete(len(ACTIONS))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._sense = senses.pictures if pixels else senses.numbers

    @property
    def over(self) -> np.ndarray:
        return self.arenas.steps >= EPISODE_STEPS

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        for arena in range(self.num_envs):
            self.arenas.reset(arena, self.np_random)
        return self._sense(self.arenas), {}

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict]:
        was_over = self.over
        rewards = np.where(was_over, 0, self.arenas.step(np.asarray(actions)))
        for arena in np.flatnonzero(was_over).tolist():
            self.arenas.reset(arena, self.np_random)
        return self._sense(self.arenas), rewards, np.zeros(self.num_envs, bool), self.over, {}
