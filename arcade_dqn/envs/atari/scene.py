"""What a fovea must know of a game: what never moves, and which thing on the screen is the player."""

import base64
import zlib
from typing import NamedTuple, Self

import cv2
import numpy as np

from arcade_dqn.envs.atari.emulator import SCREEN_WIDTH
from arcade_dqn.errors import ArcadeError

Place = tuple[int, int]  # a row and a column of the screen
LARGEST_SCENE = 250 * SCREEN_WIDTH * 4 + 5  # bytes


def pixels_of(colour: tuple[int, ...], screen: np.ndarray) -> np.ndarray:
    return cv2.inRange(screen, colour, colour) > 0  # type: ignore[call-overload]


def middle_of(pixels: np.ndarray) -> Place | None:
    """The median, so that a ball or a shot of the same colour can't pull it away."""
    places = np.flatnonzero(pixels)
    if not len(places):
        return None
    half = len(places) // 2
    return int(places[half]) // SCREEN_WIDTH, int(np.sort(places % SCREEN_WIDTH)[half])


class Scene(NamedTuple):
    scenery: np.ndarray  # the RGB screen without the things that move
    colour: tuple[int, ...]  # the player's
    range: np.ndarray  # where that colour is the player, not a score or a wall; nowhere if none was found
    home: Place  # where the player usually is

    @property
    def has_player(self) -> bool:
        return bool(self.range.any())

    def player(self, screen: np.ndarray) -> Place | None:
        return middle_of(pixels_of(self.colour, screen) & self.range)

    def as_text(self) -> str:
        """For a model's card."""
        content = bytes([*self.colour, *self.home]) + np.dstack([self.scenery, self.range]).tobytes()
        return base64.b64encode(zlib.compress(content)).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            content = zlib.decompressobj().decompress(base64.b64decode(text), LARGEST_SCENE)
            planes = np.frombuffer(content, np.uint8, offset=5).reshape(-1, SCREEN_WIDTH, 4)
            planes[content[3], content[4]]  # home is on the screen
        except (ValueError, IndexError, zlib.error):
            raise ArcadeError("The scene that its fovea needs is missing or damaged.") from None
        return cls(planes[..., :3].copy(), tuple(content[:3]), planes[..., 3] > 0, (content[3], content[4]))
