"""Seeing the screen from where the player is: sharply nearby, and coarsely far off, as an eye does.

"A shark is just to my left" then lights the same inputs anywhere in the sea, so it is learned once.
"""

import cv2
import numpy as np

from arcade_dqn.envs.atari.emulator import SCREEN_WIDTH
from arcade_dqn.envs.atari.scene import Place, Scene

PLANES = 4  # what moves, as brightness, red against green and yellow against blue; then the scenery
TO_PLANES = np.array([[0.3, 0.5, 0.2], [1, -1, 0], [0.5, 0.5, -1]], np.float32) / 32
TO_COLOURS = np.linalg.inv(TO_PLANES)
# In pixels, down and across: how far it sees from the player, and how far it would if all were as sharp.
REACH, SHARP_REACH = (150, 100), (40.5, 33.75)
ROW_SAMPLES = slice(12, None, 14)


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
        """For what moves, and for the scenery."""
        return self._shares[..., self._pixels - pixel : 2 * self._pixels - pixel]


def _halved(screen: np.ndarray) -> np.ndarray:
    """Pixels are twice as wide as they are tall, so this loses little and saves half the work."""
    return cv2.resize(screen, (SCREEN_WIDTH, len(screen) // 2), interpolation=cv2.INTER_LINEAR)


class Fovea:
    """From the RGB screen, and the one before it against flicker, to a frame of signed bytes."""

    in_colour = True

    def __init__(self, cells: int, scene: Scene) -> None:
        self._scene, self._cells, self._scenery = scene, cells, _halved(scene.scenery)
        # Lifted, so that black still differs from beyond the screen's edge.
        self._landmarks = (cv2.cvtColor(self._scenery, cv2.COLOR_RGB2GRAY) + np.float32(32)) / 255
        # With no player to follow, it sees the whole screen evenly.
        reach, sharp_reach = (REACH, SHARP_REACH) if scene.has_player else (scene.home, scene.home)
        self._down = _Axis(len(self._scenery), cells, reach[0] / 2, sharp_reach[0] / 2)
        self._across = _Axis(SCREEN_WIDTH, cells, reach[1], sharp_reach[1])

    def _gaze(self, screen: np.ndarray, earlier_screen: np.ndarray | None) -> Place:
        place = self._scene.player(screen)
        if not place and earlier_screen is not None:
            place = self._scene.player(earlier_screen)
        return place or self._scene.home

    def __call__(self, screen: np.ndarray, earlier_screen: np.ndarray | None) -> np.ndarray:
        row, column = self._gaze(screen, earlier_screen)
        down, across = self._down.around(row // 2), self._across.around(column)
        brighter = screen if earlier_screen is None else np.maximum(screen, earlier_screen)
        moving = cv2.subtract(_halved(brighter), self._scenery, dtype=cv2.CV_32F)
        rows = (
            (down[0] @ moving.reshape(len(moving), -1)).reshape(self._cells, -1, 3).transpose(2, 0, 1).copy()
        )
        # When night falls, whole rows change colour. Their median is scenery too.
        samples = np.sort(moving[:, ROW_SAMPLES], axis=1)
        rows -= (down[0] @ samples[:, samples.shape[1] // 2]).T[..., None]
        colours = TO_PLANES @ (rows @ across[0].T).reshape(3, -1)
        cells = np.concatenate([colours.ravel(), (down[1] @ self._landmarks @ across[1].T).ravel()])
        squashed = 127 * cells / (1 + abs(cells))  # so that a faint shot counts beside a bright ship
        return squashed.round().astype(np.int8).reshape(PLANES, self._cells, self._cells)

    def spread(self, cells: np.ndarray, screen: np.ndarray) -> np.ndarray:
        """The way back: a value for each cell, laid over the screen that it came from."""
        row, column = self._gaze(screen, None)
        halved = self._down.around(row // 2)[0].T @ cells.sum(0) @ self._across.around(column)[0]
        return cv2.resize(halved, screen.shape[1::-1])


def as_picture(frame: np.ndarray) -> np.ndarray:
    """For people: the moving things in their colours, over dim scenery."""
    squashed = frame.reshape(PLANES, -1) / np.float32(128)
    cells = squashed / (1 - abs(squashed))
    colours = abs(TO_COLOURS @ cells[:3])
    colours *= 255 / (colours.max(0) + 40)
    return (colours + 110 * cells[3]).clip(0, 255).astype(np.uint8).T.reshape(*frame.shape[1:], 3)
