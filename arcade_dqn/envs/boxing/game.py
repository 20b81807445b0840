"""Boxing's description."""

import numpy as np

from arcade_dqn.envs.atari.game import AtariGame
from arcade_dqn.envs.boxing.league import LeagueEnv
from arcade_dqn.envs.boxing.live import LEVELS, LiveBoxing
from arcade_dqn.envs.boxing.ring import BLACK, FLOOR, WHITE, Ring
from arcade_dqn.envs.live import LiveEnv
from arcade_dqn.envs.vector import Env
from arcade_dqn.settings.environment import Rules, View

ID = "ALE/Boxing-v5"
ROPES = 0.2  # of the screen's width, on each side, is outside the ring
DARK_TO_LIGHT = (FLOOR - BLACK) / (WHITE - FLOOR)  # how much further from the floor's shade


class Boxing(AtariGame):
    levels = LEVELS

    def _env(self, rules: Rules, view: View, index: int, rng: np.random.Generator) -> Env:
        if (opponent := rules.opponent(index)) == "console":
            return super()._env(rules, view, index, rng)
        return LeagueEnv(Ring(self.cartridge), self._keys(view), rules, view, rng, opponent == "script")

    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv:
        return LiveBoxing(self.cartridge) if two_seats else super().live()

    def has_second_seat(self, view: View) -> bool:
        return view.observation == "pixels"

    def from_second_seat(self, frames: np.ndarray) -> np.ndarray:
        """As `as_black_sees`, but for shrunken pictures. It is a little out where the boxers touch."""
        frames, width = frames.copy(), frames.shape[-1]
        ring = frames[..., round(ROPES * width) : width - round(ROPES * width)]
        floor = np.median(ring, axis=-1, keepdims=True)  # of each row, since shrinking darkens the edges
        lighter = ring[..., ::-1] - floor
        ring[:] = (floor - lighter * DARK_TO_LIGHT ** np.sign(lighter)).round().clip(0, 255)
        return frames
