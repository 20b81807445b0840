"""A bout for two, frame by frame. White is the left seat, and Black the right."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.atari.live import LiveAtari, joystick
from arcade_dqn.envs.boxing.ring import Ring, Stick, as_black_sees
from arcade_dqn.envs.live import STICKY_BETWEEN_AGENTS, Controls, Decision, Level, Side, Tick

# A level's error is the share of its time in which it is out of breath: it then walks, but can't punch.
# benchmarks/ladder.py checks that the gaps in strength are even.
LEVELS = (
    Level("Flyweight", "nearly always out of breath", 0.9),
    Level("Lightweight", "mostly out of breath", 0.8),
    Level("Middleweight", "often out of breath", 0.57),
    Level("Heavyweight", "now and then out of breath", 0.28),
    Level("Title holder", "at full strength", 0),
)
BREATH = 45  # frames


class LiveBoxing(LiveAtari):
    has_two_scores, mirrored = True, "right"
    how_to_steer = "arrows or WASD, and ENTER or X punches"
    keys_of_two = "WASD and X, or the first gamepad", "arrows and ENTER, or a second gamepad"
    tip = "Stand a little above or below the other, so that a glove is level with their head."

    def __init__(self, cartridge: Cartridge) -> None:
        self.ring = Ring(cartridge, sound=True)
        super().__init__(cartridge, self.ring.ale)

    def reset(self, rng: np.random.Generator) -> None:
        self.ale.reset_game()
        self._rng, self._held = rng, {"left": Stick(), "right": Stick()}
        self._winded: dict[Side, bool] = {}
        for _ in range(rng.integers(1, 31)):
            self.ring.advance(Stick(), Stick())
        self._screen = self.ale.getScreenRGB()

    def observe(self, side: Side, ram: bool, level: Level | None = None) -> np.ndarray:
        if not level or side not in self._winded or self.ale.getEpisodeFrameNumber() % BREATH == 0:
            self._winded = self._winded | {side: bool(level and self._rng.random() < level.error)}
        return as_black_sees(self._screen) if side == self.mirrored else self._screen

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        is_duel = all(isinstance(move, Decision) for move in moves.values())
        overruled: dict[Side, int] = {}
        for side, move in moves.items():
            if isinstance(move, Controls):
                self._held[side] = Stick.of(joystick(move))
                overruled[side] = self._nearest(move._replace(x=-move.x) if side == self.mirrored else move)
            elif self._rng.random() >= STICKY_BETWEEN_AGENTS * is_duel:
                stick = Stick.of(self._keys[move.action])
                stick = stick._replace(punch=False) if self._winded.get(side) else stick
                self._held[side] = stick.mirrored() if side == self.mirrored else stick
        white, black = self.ring.points("white"), self.ring.points("black")
        self.ring.advance(self._held["left"], self._held["right"])
        self._screen = self.ale.getScreenRGB()
        gains: dict[Side, float] = {
            "left": self.ring.points("white") - white,
            "right": self.ring.points("black") - black,
        }
        return Tick(gains, self.ale.game_over(), overruled)

    def save(self) -> Any:
        return super().save(), self._winded

    def restore(self, saved: Any) -> None:
        super().restore(saved[0])
        self._winded = saved[1]
