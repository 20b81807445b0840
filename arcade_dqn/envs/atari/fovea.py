"""Seeing the screen from where the player is: sharply nearby, and coarsely far off, as an eye does.

"A shark is just to my left" then lights the same inputs anywhere in the sea, so it is learned once.
"""

from typing import NamedTuple

import cv2
import numpy as np

from arcade_dqn.envs.atari.emulator import SCREEN_WIDTH, grey
from arcade_dqn.envs.atari.repainting import Repainting
from arcade_dqn.envs.atari.scene import Place, Scene

# Three planes hold the things on the screen, as brightness, red against green and yellow against blue.
CHANGE, SCENERY, PLANES = 3, 4, 5
TO_PLANES = np.array([[0.3, 0.5, 0.2, 0], [1, -1, 0, 0], [0.5, 0.5, -1, 0], [0, 0, 0, 1]], np.float32) / 32
FROM_PLANES = np.linalg.inv(TO_PLANES)
# In pixels, down and across: how far it sees from the player, and how far it would if all were as sharp.
REACH, SHARP_REACH = (150, 100), (40.5, 33.75)
CUT_SHARE = 0.12  # of the screen. When so much changes in one step, it may have new colours.


class Afterimage(NamedTuple):
    """What a fovea keeps of one game from step to step."""

    brightness: np.ndarray
    scenery: np.ndarray


class _Axis:
    """How much of each pixel goes into each cell, for any place of the player."""

    def __init__(self, pixels: int, cells: int, reach: float, sharp_reach: float) -> None:
        steps = (2 * np.arange(cells + 2) - cells - 1) / (cells - 1)  # ±1 at the outermost cells
        sharp_reach = max(sharp_reach, (cells - 1) / 2)  # no cell is smaller than a pixel
        centres = (sharp_reach * steps + (reach - sharp_reach) * steps**3)[:, None]
        before, own, after, at = centres[:-2], centres[1:-1], centres[2:], np.arange(-pixels, pixels)
        tents = np.minimum((at - before) / (own - before), (after - at) / (after - own)).clip(0)
        sizes, self._pixels = tents.sum(1, keepdims=True), pixels
        # Between a mean, in which a far ball would fade away, and a sum, in which it would drown the near.
        self._shares = np.array([tents / np.sqrt(sizes * sizes.min()), tents / sizes], np.float32)

    def around(self, pixel: int) -> np.ndarray:
        """For things, and for the scenery."""
        return self._shares[..., self._pixels - pixel : 2 * self._pixels - pixel]


def halved(screen: np.ndarray, earlier_screen: np.ndarray | None = None) -> np.ndarray:
    """Pixels are twice as wide as they are tall, so this loses little and saves half the work."""
    screen = screen if earlier_screen is None else np.maximum(screen, earlier_screen)
    return cv2.addWeighted(screen[::2], 0.5, screen[1::2], 0.5, 0)


class Fovea:
    """From the RGB screen, and the one before it against flicker, to a frame of signed bytes."""

    in_colour = True

    def __init__(self, cells: int, scene: Scene) -> None:
        self._scene, self._cells, self._scenery = scene, cells, halved(scene.scenery)
        self._repaint = Repainting(self._scenery)
        # Lifted, so that black still differs from beyond the screen's edge.
        self._landmarks = (grey(self._scenery) + np.float32(32)) / 255
        # With no player to follow, it sees the whole screen evenly.
        reach, sharp_reach = (REACH, SHARP_REACH) if scene.has_player else (scene.home, scene.home)
        self._down = _Axis(len(self._scenery), cells, reach[0] / 2, sharp_reach[0] / 2)
        self._across = _Axis(SCREEN_WIDTH, cells, reach[1], sharp_reach[1])

    def _gaze(self, screen: np.ndarray, earlier_screen: np.ndarray | None) -> Place:
        place = self._scene.player(screen)
        if not place and earlier_screen is not None:
            place = self._scene.player(earlier_screen)
        return place or self._scene.home

    def __call__(
        self, screen: np.ndarray, earlier_screen: np.ndarray | None, before: Afterimage | None
    ) -> tuple[np.ndarray, Afterimage | None]:
        now = halved(screen, earlier_screen)
        brightness = grey(now)
        before = before or Afterimage(brightness, self._scenery)
        # Taken on the screen. Between two stacked frames, the player's own move would shift all else too.
        change = cv2.subtract(brightness, before.brightness, dtype=cv2.CV_32F)
        is_cut = cv2.countNonZero(change) > CUT_SHARE * change.size
        scenery = self._repaint(before.scenery, now) if is_cut else before.scenery
        # Without a sign, so that yellow on blue is the same as blue on yellow.
        pictures = np.array([*cv2.split(cv2.absdiff(now, scenery)), change], np.float32)
        return self._frame(pictures, self._gaze(screen, earlier_screen)), Afterimage(brightness, scenery)

    def _frame(self, pictures: np.ndarray, gaze: Place) -> np.ndarray:
        row, column = gaze
        down, across = self._down.around(row // 2), self._across.around(column)
        planes = TO_PLANES @ (down[0] @ pictures @ across[0].T).reshape(len(pictures), -1)
        cells = np.append(planes, down[1] @ self._landmarks @ across[1].T).reshape(PLANES, self._cells, -1)
        squashed = 127 * cells / (1 + abs(cells))  # so that a faint shot counts beside a bright ship
        return squashed.round().astype(np.int8)

    def spread(self, cells: np.ndarray, screen: np.ndarray) -> np.ndarray:
        """The way back: a value for each cell, laid over the screen that it came from."""
        row, column = self._gaze(screen, None)
        half = self._down.around(row // 2)[0].T @ cells.sum(0) @ self._across.around(column)[0]
        return cv2.resize(half, screen.shape[1::-1])


def as_pictures(frame: np.ndarray) -> np.ndarray:
    """For people: what has just grown brighter or darker, and the things in colour over dim scenery."""
    squashed = frame.reshape(PLANES, -1) / np.float32(128)
    cells = squashed / (1 - abs(squashed))
    colours = abs(FROM_PLANES @ cells[:SCENERY])[:CHANGE]
    colours = colours * 255 / (colours.max(0) + 40) + 110 * cells[SCENERY]
    pictures = np.array([np.tile(128 + 127 * squashed[CHANGE], (3, 1)), colours])
    return pictures.clip(0, 255).astype(np.uint8).swapaxes(1, 2).reshape(2, *frame.shape[1:], 3)
