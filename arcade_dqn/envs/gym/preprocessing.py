"""From a Gymnasium environment's observation to the frame that a network sees."""

import math
from typing import Any

import cv2
import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, flatdim, flatten, flatten_space

from arcade_dqn.envs.shrinking import Shrinker
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import View

SMALLEST_SIDE, MOST_CHANNELS = 8, 64
COLOURS = (1, 3, 4)
BRIGHT = 128
SMALLEST_UNUSUAL_SIDE = 24  # of a picture that isn't bytes. A smaller table of numbers is left as one.


def rows_axis(space: gymnasium.Space) -> int | None:
    """Which axis holds the rows, if this is shaped like a picture. Around them lie colours, or a stack."""
    shape = space.shape if isinstance(space, Box | MultiBinary) and len(space.shape) <= 4 else ()
    fitting = [
        axis
        for axis in range(len(shape) - 1)
        if min(sides := shape[axis : axis + 2]) >= SMALLEST_SIDE
        and math.prod(shape) <= MOST_CHANNELS * math.prod(sides)
    ]
    return max(fitting, key=lambda axis: shape[axis] * shape[axis + 1], default=None)


def looks_like_a_screen(space: gymnasium.Space) -> bool:
    """A board of small codes has a picture's shape too, but shrinking it would blur one into another."""
    if (axis := rows_axis(space)) is None:
        return False
    high = space.high.max() if isinstance(space, Box) else 1
    if space.dtype == np.uint8 and high >= BRIGHT:
        return True
    holds_codes = np.issubdtype(space.dtype, np.integer) and 1 < high < BRIGHT
    return not holds_codes and min((space.shape or ())[axis : axis + 2]) >= SMALLEST_UNUSUAL_SIDE


def picture_in(space: gymnasium.Space) -> tuple[str | None, gymnasium.Space]:
    """Of a dictionary, the name and the space of the largest screen."""
    parts = space.spaces if isinstance(space, Dict) else {}
    if not (names := [name for name in parts if rows_axis(parts[name]) is not None]):
        return None, space
    name = max(names, key=lambda name: (looks_like_a_screen(parts[name]), flatdim(parts[name])))
    return name, parts[name]


def pixel_range(space: gymnasium.Space, example: Any) -> tuple[float, float]:
    """Black and white. Where the space has no bounds, a first picture tells."""
    if not isinstance(space, Box) or (space.high.max() == 1 and space.low.min() == 0):
        return 0, 1
    if space.dtype == np.uint8:
        return 0, 255
    low, high = float(space.low.min()), float(space.high.max())
    if high - low < 2**16:
        return low, high
    reach = float(np.abs(example).max())
    white = 1 if reach <= 1 else 255 if BRIGHT / 4 <= reach <= 255 else 2 * reach
    return -white if np.min(example) < 0 else 0, white


def _has_fixed_size(space: gymnasium.Space) -> bool:
    try:
        return flatdim(space) > 0
    except (ValueError, NotImplementedError):
        return False


def _check_finite(values: np.ndarray) -> None:
    if np.count_nonzero(finite := np.isfinite(values)) < values.size:
        raise ArcadeError(f"Number {finite.argmin()} of the observation is {values.flat[finite.argmin()]}.")


class Numbers:
    """A flat list of numbers, in which a discrete one is one-hot."""

    def __init__(self, space: gymnasium.Space) -> None:
        self.unseen: list[str] = []
        self.space = space
        if isinstance(space, Dict):
            self.unseen = [name for name in space if not _has_fixed_size(space[name])]
            self.space = Dict([(name, space[name]) for name in space if name not in self.unseen])
        if not _has_fixed_size(self.space):
            raise ArcadeError(f"A network needs a fixed count of numbers, but this game shows {space}.")
        self.frame_shape: tuple[int, ...] = (flatdim(self.space),)
        self._is_flat = type(space) is Box  # which spares most games the general way
        self._states = range(space.start, space.start + space.n) if isinstance(space, Discrete) else None
        # float32, with its seven digits, would lose a small change in a large number: a time, say.
        flat: Any = flatten_space(self.space)
        is_fine = flat.dtype.itemsize == 8 and max(-flat.low.min(), flat.high.max()) > 1e5
        self.frame_type = "float64" if is_fine else "float32"

    def __call__(self, observation: Any) -> np.ndarray:
        try:
            if self._states and int(observation) not in self._states:
                raise IndexError
            numbers = observation if self._is_flat else flatten(self.space, observation)
            frame = np.array(numbers, self.frame_type).ravel()
        except (LookupError, TypeError, ValueError):
            raise ArcadeError(f"The observation {observation!r:.60} doesn't fit {self.space}.") from None
        if frame.shape != self.frame_shape:
            raise ArcadeError(f"The observation should have {self.frame_shape[0]} numbers, not {frame.size}.")
        _check_finite(frame)
        return frame


class Picture:
    """Bytes, with a plane for each colour of each stacked frame."""

    frame_type = "uint8"

    def __init__(self, space: gymnasium.Space, view: View) -> None:
        self._name, self.space = picture_in(space)
        self.unseen = [name for name in space if name != self._name] if isinstance(space, Dict) else []
        if (axis := rows_axis(self.space)) is None:
            raise ArcadeError(f"picture is set, but this game's observations are none: {space}.")
        shape = self.space.shape or ()
        self._axis, self._view, self._sides = axis, view, shape[axis : axis + 2]
        self._shrink = Shrinker(view, *self._sides)
        self._is_ready = self._shrink.shape == self._sides and (view.background, view.gain) == (0, 1)
        self.frame_shape = (math.prod(shape) // math.prod(self._sides), *self._shrink.shape)
        self.is_stacked = len(shape) == 4 or self.frame_shape[0] not in COLOURS

    def __call__(self, observation: Any) -> np.ndarray:
        picture, view = np.asarray(observation if self._name is None else observation[self._name]), self._view
        if picture.shape != self.space.shape:
            raise ArcadeError(f"The picture should have the shape {self.space.shape}, not {picture.shape}.")
        if picture.dtype != np.uint8 or (view.black, view.white) != (0, 255):
            _check_finite(levels := picture.astype(np.float32, copy=False).reshape(len(picture), -1))
            gain = 255 / (view.white - view.black)
            picture = cv2.addWeighted(levels, gain, levels, 0, -gain * view.black, dtype=cv2.CV_8U)
        layers = picture.reshape(-1, *self._sides, math.prod((self.space.shape or ())[self._axis + 2 :]))
        planes = [plane for layer in layers for plane in cv2.split(layer)]
        return np.array(planes if self._is_ready else [*map(self._shrink, planes)])
