"""The Boxing cartridge, with a joystick for each boxer.

ale-py has no second joystick, so a copy of the cartridge is changed to read both from RAM.
docs/design.md lists what each cell means.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import numpy as np
from ale_py import Action

from arcade_dqn.envs.atari.emulator import Cartridge

Corner = Literal["white", "black"]

PATCH = {0xD8: 0xF2, 0xD9: 0x00, 0x4EF: 0xF3}  # the addresses that it reads the joysticks from
CONSOLE_BOXES, STICKS = 0x59, 0x72
BUTTON, X, Y, POINTS = ({"white": cell, "black": cell + 1} for cell in (0x73, 32, 34, 18))
KNOCKOUT, KNOCKOUT_POINTS = 0xC0, 100
INSIDE = slice(40, 173), slice(33, 128)  # the rows and columns of the screen that a boxer can be in
WHITE, BLACK, FLOOR = 214, 0, 132  # shades of grey


class Stick(NamedTuple):
    x: int = 0  # -1 is left
    y: int = 0  # -1 is up
    punch: bool = False

    @classmethod
    def of(cls, key: Action) -> "Stick":
        name = key.name
        return cls(("RIGHT" in name) - ("LEFT" in name), ("DOWN" in name) - ("UP" in name), "FIRE" in name)

    def mirrored(self) -> "Stick":
        return self._replace(x=-self.x)

    @property
    def bits(self) -> int:
        return (self.y < 0) | (self.y > 0) << 1 | (self.x < 0) << 2 | (self.x > 0) << 3


def other(corner: Corner) -> Corner:
    return "black" if corner == "white" else "white"


def as_black_sees(screen: np.ndarray) -> np.ndarray:
    """In a mirror and with the colours swapped, so that one network can box from either corner."""
    screen = screen.copy()
    inside = screen[INSIDE][:, ::-1]
    screen[INSIDE] = np.where(inside == WHITE, BLACK, np.where(inside == BLACK, WHITE, inside))
    return screen


class _Patched(Cartridge):
    @contextmanager
    def file(self) -> Iterator[Path]:
        with super().file() as stock, TemporaryDirectory() as folder:
            content = bytearray(stock.read_bytes())
            for place, byte in PATCH.items():
                content[place] = byte
            copy = Path(folder, stock.name)  # the emulator knows the game by this name
            copy.write_bytes(content)
            yield copy


class Ring:
    def __init__(self, cartridge: Cartridge, sound: bool = False) -> None:
        self.ale = _Patched(*astuple(cartridge)).start(sound)

    def advance(self, white: Stick, black: Stick) -> int:
        """Play one frame. Returns what it added to White's lead."""
        self.ale.setRAM(CONSOLE_BOXES, 0)
        self.ale.setRAM(STICKS, 255 - (white.bits << 4 | black.bits))  # a 0 bit is pressed
        self.ale.setRAM(BUTTON["white"], 0 if white.punch else 128)
        self.ale.setRAM(BUTTON["black"], 0 if black.punch else 128)
        return int(self.ale.act(Action.NOOP))

    def way_to_opponent(self, corner: Corner) -> tuple[int, int]:
        ram = self.ale.getRAM()
        return int(ram[X[other(corner)]]) - int(ram[X[corner]]), int(ram[Y[other(corner)]]) - int(
            ram[Y[corner]]
        )

    def points(self, corner: Corner) -> int:
        digits = int(self.ale.getRAM()[POINTS[corner]])
        return KNOCKOUT_POINTS if digits == KNOCKOUT else int(f"{digits:x}")
