"""A Gymnasium environment that can draw itself, step by step."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from arcade_dqn.envs.gym.env import RawGym, blaming
from arcade_dqn.envs.live import Controls, Decision, Level, LiveEnv, Side, Tick, Values
from arcade_dqn.errors import ArcadeError


def as_rgb(drawn: Any) -> np.ndarray:
    """People draw in floats from 0 to 1, in grey, or with transparency too."""
    picture = np.atleast_3d(drawn)
    if drawn is None or picture.ndim != 3 or picture.shape[2] not in (1, 3, 4):
        raise ArcadeError("render() should return a picture, of rows by columns by 3 colours.")
    if picture.dtype != np.uint8:
        picture = (picture * (255.0 if picture.max() <= 1 else 1.0)).round().clip(0, 255).astype(np.uint8)
    return picture.repeat(3, axis=2) if picture.shape[2] == 1 else picture[:, :, :3].copy()


class LiveGym(LiveEnv):
    def __init__(self, name: object, env: gymnasium.Env, action_names: Mapping[int, str]) -> None:
        self._name, self.env, self.action_names = name, env, action_names
        self.frames_a_second = env.metadata.get("render_fps") or 30

    def reset(self, rng: np.random.Generator) -> None:
        self._raw = RawGym(self._name, self.env, rng)
        self._observation, self.info = self._raw.reset()

    def observe(self, side: Side, ram: bool, level: Level | None = None) -> Any:
        return self._observation

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        self._observation, reward, terminated, truncated, self.info = self._raw.step(moves["right"][0])
        return Tick({"right": reward}, bool(terminated or truncated))

    def render(self, values: Values | None) -> np.ndarray:
        with blaming(self._name, "to draw itself"):
            picture = as_rgb(self.env.render())
        self.aspect = picture.shape[1] / picture.shape[0]
        return picture

    def close(self) -> None:
        with blaming(self._name, "to close"):
            self.env.close()
