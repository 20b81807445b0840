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


def how_to_steer(keys: Mapping[str, int]) -> str:
    arrows = "arrows or WASD" if "up" in keys else "left and right, or A and D"
    return "" if not keys else arrows if "stay" in keys else f"{arrows}. Time passes only while you move"


def _direction(controls: Controls) -> str:
    tilts = {"stay": 0.5, "left": -controls.x, "right": controls.x, "up": -controls.y, "down": controls.y}
    return max(tilts, key=tilts.__getitem__)


class LiveGym(LiveEnv):
    """`keys` has the action for each direction that a person can hold."""

    def __init__(
        self, name: object, env: gymnasium.Env, action_names: Mapping[int, str], keys: Mapping[str, int] = {}
    ) -> None:
        self._name, self.env, self._keys = name, env, keys
        self.action_names = {**action_names, **{action: key for key, action in keys.items()}}
        self.how_to_steer = self.how_to_steer or how_to_steer(keys)
        self.frames_a_second = env.metadata.get("render_fps") or 30

    def reset(self, rng: np.random.Generator) -> None:
        self._raw = RawGym(self._name, self.env, rng)
        self._observation, self.info = self._raw.reset()

    def observe(self, side: Side, ram: bool, level: Level | None = None) -> Any:
        return self._observation

    def waits_for(self, controls: Controls) -> bool:
        return not self._keys.keys() & {"stay", _direction(controls)}

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        move, overruled = moves["right"], dict[Side, int]()
        if isinstance(move, Controls):
            overruled["right"] = self._keys[key if (key := _direction(move)) in self._keys else "stay"]
            move = Decision(overruled["right"])
        self._observation, reward, terminated, truncated, self.info = self._raw.step(move.action)
        return Tick({"right": reward}, bool(terminated or truncated), overruled)

    def render(self, values: Values | None) -> np.ndarray:
        with blaming(self._name, "to draw itself"):
            picture = as_rgb(self.env.render())
        self.aspect = picture.shape[1] / picture.shape[0]
        return picture

    def close(self) -> None:
        with blaming(self._name, "to close"):
            self.env.close()
