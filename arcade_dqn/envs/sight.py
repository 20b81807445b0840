"""From a Gymnasium environment's observation to the frame that a network sees."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, flatdim, flatten

from arcade_dqn.config.settings import View
from arcade_dqn.envs.pixels import Shrinker
from arcade_dqn.errors import ArcadeError

SMALLEST_SIDE = 8
COLOURS = (1, 3, 4)
BRIGHT = 128


def _is_picture(space: gymnasium.Space) -> bool:
    """Bytes in rows and columns, and perhaps colours before or after those."""
    sides = list(space.shape or ())
    if len(sides) == 3 and (sides[2] in COLOURS or sides[0] in COLOURS):
        del sides[2 if sides[2] in COLOURS else 0]
    return space.dtype == np.uint8 and len(sides) == 2 and min(sides) >= SMALLEST_SIDE


def looks_like_a_screen(space: gymnasium.Space) -> bool:
    """A board of small codes has a picture's shape too, but shrinking it would blur one into another."""
    if isinstance(space, Dict):
        return any(isinstance(part, Box) and looks_like_a_screen(part) for part in space.values())
    return isinstance(space, Box) and _is_picture(space) and space.high.max() >= BRIGHT


def _has_fixed_size(space: gymnasium.Space) -> bool:
    try:
        return flatdim(space) > 0
    except (ValueError, NotImplementedError):
        return False


class Sight:
    """A flat list of numbers, in which a discrete one is one-hot. Or a picture, colour by colour."""

    def __init__(self, space: gymnasium.Space, view: View) -> None:
        self._is_picture = view.picture
        self._part: str | None = None  # of a dictionary: the picture
        self.unseen: list[str] = []
        self._shrink: Shrinker | None = None
        self.frame_type = "uint8" if view.picture else "float32"
        self.frame_shape = self._see_picture(space, view) if view.picture else self._see_numbers(space)

    def _see_numbers(self, space: gymnasium.Space) -> tuple[int, ...]:
        self._space = space
        if isinstance(space, Dict):
            self.unseen = [name for name in space if not _has_fixed_size(space[name])]
            self._space = Dict([(name, space[name]) for name in space if name not in self.unseen])
        if not _has_fixed_size(self._space):
            raise ArcadeError(f"A network needs a fixed count of numbers, but this game shows {space}.")
        return (flatdim(self._space),)

    def _see_picture(self, space: gymnasium.Space, view: View) -> tuple[int, ...]:
        self._space = space
        if isinstance(space, Dict) and (parts := [name for name in space if _is_picture(space[name])]):
            self._part = max(parts, key=lambda name: (looks_like_a_screen(space[name]), flatdim(space[name])))
            self._space, self.unseen = space[self._part], [name for name in space if name != self._part]
        if not _is_picture(self._space):
            raise ArcadeError(f"picture is set, but this game's observations are none: {space}.")
        colours, rows, columns = self._by_colour(np.zeros(self._space.shape or ())).shape
        height, width = min(view.height, rows), min(view.width, columns)
        if (height, width) != (rows, columns):
            whole = {"crop_top": 0, "crop_bottom": rows, "height": height, "width": width}
            self._shrink = Shrinker(view.model_copy(update=whole), columns)
        return colours, height, width

    def __call__(self, observation: Any) -> np.ndarray:
        if not self._is_picture:
            return np.asarray(flatten(self._space, observation), np.float32)
        picture = observation if self._part is None else observation[self._part]
        if np.shape(picture) != self._space.shape:
            raise ArcadeError(f"This agent sees a picture of {self._space.shape}, not {np.shape(picture)}.")
        colours = self._by_colour(picture)
        return self._shrink(colours) if self._shrink else colours.astype(np.uint8)

    @staticmethod
    def _by_colour(picture: Any) -> np.ndarray:
        picture = np.atleast_3d(picture)
        return picture.transpose(2, 0, 1) if picture.shape[2] in COLOURS else picture
