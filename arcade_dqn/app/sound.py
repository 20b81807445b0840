"""The game's own sound, and the menus' blips. With no sound card, all of it is silently dropped."""

from collections import deque

import numpy as np
import pygame

from arcade_dqn.envs.live import FRAMES_A_SECOND

SILENCE = 128
RATE = 512 * FRAMES_A_SECOND  # the emulator makes 512 samples a frame, so at this rate they never run out
MOST_FRAMES_WAITING = 5
VOLUME = 0.5


class Speaker:
    def __init__(self) -> None:
        self.muted = False
        self._waiting: deque[bytes] = deque(maxlen=MOST_FRAMES_WAITING)
        self._game: pygame.mixer.Channel | None = None
        try:
            pygame.mixer.init(RATE, size=8, channels=1, buffer=512, allowedchanges=0)
        except pygame.error:
            return
        pygame.mixer.set_reserved(1)
        self._game = pygame.mixer.Channel(0)

    def play_frame(self, samples: np.ndarray | None) -> None:
        if not self._game or self.muted or samples is None:
            return
        if (samples != SILENCE).any():
            if not self._waiting and not self._game.get_busy():
                # A head start of one frame, so that a beep never stutters.
                self._waiting.append(bytes([SILENCE]) * len(samples))
            self._waiting.append(samples.tobytes())
        if self._waiting and self._game.get_queue() is None:
            self._game.queue(self._sound(b"".join(self._waiting)))
            self._waiting.clear()

    def blip(self, pitch: float = 660, seconds: float = 0.03) -> None:
        if self._game and not self.muted:
            wave = np.sign(np.sin(np.arange(int(RATE * seconds)) * (2 * np.pi * pitch / RATE)))
            self._sound((SILENCE + 14 * wave).astype(np.uint8).tobytes()).play()

    @staticmethod
    def _sound(samples: bytes) -> pygame.mixer.Sound:
        sound = pygame.mixer.Sound(buffer=samples)
        sound.set_volume(VOLUME)
        return sound
