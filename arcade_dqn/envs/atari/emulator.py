"""Starting the Atari emulator, and what a first look at a cartridge tells."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ale_py import Action, ALEInterface, LoggerMode, roms
from psutil import WINDOWS

from arcade_dqn.envs.live import FRAMES_A_SECOND
from arcade_dqn.errors import ArcadeError

SCREEN_HEIGHT, SCREEN_WIDTH = 210, 160  # of most games; some have up to 250 rows


class Survey(NamedTuple):
    keys: list[Action]
    screen_rows: int
    first_screens: np.ndarray  # some, from the first seconds of a game
    waits_for_fire: bool
    has_lives: bool


@dataclass(frozen=True)
class Cartridge:
    rom: str
    mode: int | None = None
    difficulty: int | None = None
    full_action_space: bool = False

    @contextmanager
    def file(self) -> Iterator[Path]:
        path = roms.get_rom_path(self.rom)
        assert path
        yield path

    def start(self, sound: bool = False) -> ALEInterface:
        ALEInterface.setLoggerMode(LoggerMode.Error)
        ale = ALEInterface()
        # Sticky actions are added where they are wanted, never to a person's paddle.
        ale.setFloat("repeat_action_probability", 0.0)
        ale.setInt("random_seed", 1)
        ale.setBool("sound_obs", sound)
        # On Windows the emulator can open no path outside ASCII.
        with (
            self.file() as path,
            chdir(path.parent) if (by_name := WINDOWS and not str(path).isascii()) else nullcontext(),
        ):
            ale.loadROM(path.name if by_name else str(path))
        for name, value, choices, choose in (
            ("mode", self.mode, ale.getAvailableModes(), ale.setMode),
            ("difficulty", self.difficulty, ale.getAvailableDifficulties(), ale.setDifficulty),
        ):
            if value is not None:
                if value not in choices:
                    raise ArcadeError(f"{name} can't be {value}: {self.rom} has {sorted(choices)}.")
                choose(value)
                ale.reset_game()
        return ale

    @property
    def survey(self) -> Survey:
        return _survey(self)


@cache
def _survey(cartridge: Cartridge) -> Survey:
    """Leaves the game alone for five seconds, and starts it again."""
    ale, screens = cartridge.start(), []
    for frame in range(6 * FRAMES_A_SECOND):
        ale.reset_game() if frame == 5 * FRAMES_A_SECOND else ale.act(Action.NOOP)
        screens.append(ale.getScreenGrayscale())
    late_screens = {screen.tobytes() for screen in screens[2 * FRAMES_A_SECOND + 1 : 5 * FRAMES_A_SECOND]}
    keys = ale.getLegalActionSet() if cartridge.full_action_space else ale.getMinimalActionSet()
    stands_still = len(late_screens) <= 2  # flicker makes two
    waits_for_fire = stands_still and Action.FIRE in keys
    return Survey(keys, len(screens[0]), np.array(screens[::5]), waits_for_fire, ale.lives() > 0)


def grey(screen: np.ndarray) -> np.ndarray:
    """An RGB screen in the emulator's own shades of grey."""
    return screen if screen.ndim == 2 else cv2.cvtColor(screen, cv2.COLOR_RGB2GRAY)
