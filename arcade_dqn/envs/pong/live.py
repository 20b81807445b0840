"""A match of Pong, frame by frame."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.atari.live import LiveAtari
from arcade_dqn.envs.live import STICKY_BETWEEN_AGENTS, Controls, Decision, Level, Side, Tick
from arcade_dqn.envs.pong.cartridge import PUSH_OF_ACTION, SCORE, Move, PongEmulator, Push
from arcade_dqn.envs.pong.hand import Hand
from arcade_dqn.envs.pong.levels import Misjudgement, as_left_sees


class LivePong(LiveAtari):
    has_two_scores, mirrored = True, "left"
    how_to_steer = "↑ ↓, W S, mouse or gamepad"
    keys_of_two = "W and S, or the first gamepad", "↑ and ↓, the mouse, or a second gamepad"
    tip = "Meet the ball with the paddle's edge to send it back at a sharp angle."

    def __init__(self, cartridge: Cartridge, two_seats: bool, points: int) -> None:
        super().__init__(cartridge)
        self.action_names = dict(enumerate(["stay", "fire", "up", "down", "up+fire", "down+fire"]))
        self.emulator, self.points, self._two_seats = PongEmulator(self.ale), points, two_seats
        self._hands = {"left": Hand(), "right": Hand()}

    def reset(self, rng: np.random.Generator) -> None:
        self.emulator.reset(self._two_seats)
        self._rng, self._held = rng, {"left": Push.NONE, "right": Push.NONE}
        self._misjudged: dict[Side, Misjudgement] = {}
        for _ in range(rng.integers(2, 31)):
            self.emulator.advance(Push.NONE, Push.NONE)
        self._screen = self.ale.getScreenRGB()

    def observe(self, side: Side, ram: bool, level: Level | None = None) -> np.ndarray:
        seen = super().observe(side, ram)
        if level and level.error and self.emulator.ball_distance(side) is not None:
            paddle = self.emulator.paddle(side)
            if side not in self._misjudged:
                self._misjudged[side] = Misjudgement.draw(level.error, paddle, self._rng)
            seen = self._misjudged[side].seen(seen, side, paddle)
        else:
            self._misjudged.pop(side, None)
        return as_left_sees(seen) if side == self.mirrored else seen

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        is_duel = self._two_seats and all(isinstance(move, Decision) for move in moves.values())
        made: dict[Side, Move] = {"left": Push.NONE, "right": Push.NONE}
        overruled: dict[Side, int] = {}
        for side, move in moves.items():
            if isinstance(move, Decision):
                if self._rng.random() >= STICKY_BETWEEN_AGENTS * is_duel:
                    self._held[side] = PUSH_OF_ACTION[move.action]
                made[side] = self._held[side]
                continue
            # No key is held, and a person's paddle doesn't coast, so the agent must not expect it to.
            overruled[side] = PUSH_OF_ACTION.index(Push.NONE)
            made[side] = self._hands[side].move(move, getattr(self.emulator.court, side).position)
        before = self.emulator.save() if max(self._scores()) == self.points - 1 else None
        point = self.emulator.advance(made["left"], made["right"])
        over = max(self._scores()) >= self.points
        if before and over:
            # The score is drawn a frame late, and the emulator draws no frame after the last.
            ram = self.ale.getRAM().tolist()
            self.emulator.restore(before)
            for cell, value in enumerate(ram):
                self.ale.setRAM(cell, value)
            self.emulator.advance(made["left"], made["right"])
        self._screen = self.ale.getScreenRGB()
        return Tick({"left": point < 0, "right": point > 0}, over, overruled)

    def _scores(self) -> list[int]:
        return self.ale.getRAM()[list(SCORE)].tolist()

    def save(self) -> Any:
        return self.emulator.save(), self._screen, copy.copy(self._misjudged)

    def restore(self, saved: Any) -> None:
        emulator, self._screen, self._misjudged = saved
        self.emulator.restore(emulator)
