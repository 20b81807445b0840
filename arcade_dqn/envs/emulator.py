"""Starting the Atari emulator, and reading its screen as Gymnasium shows it."""

import numpy as np
from ale_py import ALEInterface, LoggerMode, roms

SCREEN_HEIGHT, SCREEN_WIDTH = 210, 160
FRAMES_A_SECOND = 60
SOUND_RATE = 31_400

_LUMINANCE = np.array([0.2989, 0.5870, 0.1140], np.float32)


def start_emulator(rom: str, sound: bool = False) -> ALEInterface:
    ALEInterface.setLoggerMode(LoggerMode.Error)
    ale = ALEInterface()
    # Sticky actions are added where they are wanted, never to a person's paddle.
    ale.setFloat("repeat_action_probability", 0.0)
    ale.setInt("random_seed", 1)
    ale.setBool("sound_obs", sound)
    ale.loadROM(str(roms.get_rom_path(rom)))
    return ale


def grey(screen: np.ndarray) -> np.ndarray:
    """An RGB screen in the emulator's own shades of grey."""
    return (
        (screen.reshape(-1, 3).astype(np.float32) @ _LUMINANCE + 0.5)
        .astype(np.uint8)
        .reshape(screen.shape[:2])
    )
