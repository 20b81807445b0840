"""Boxing for two in self-play: a script or an earlier snapshot is in the other corner."""

import numpy as np
from ale_py import Action

from arcade_dqn.envs.atari.env import AtariEnv
from arcade_dqn.envs.boxing.ring import Corner, Ring, Stick, as_black_sees, other
from arcade_dqn.envs.boxing.sparring import SparringPartner
from arcade_dqn.settings.environment import Rules, View

FRAMES_A_PARTNER = 900


class LeagueEnv(AtariEnv):
    def __init__(
        self,
        ring: Ring,
        keys: list[Action],
        rules: Rules,
        view: View,
        rng: np.random.Generator,
        scripted: bool,
    ) -> None:
        super().__init__(ring.ale, keys, rules, view, rng)
        self._ring, self._is_scripted, self._sticks = ring, scripted, [*map(Stick.of, keys)]

    def _start(self) -> None:
        self.ale.reset_game()
        self._corner: Corner = "white" if self.rng.random() < 0.5 else "black"
        self._frames = 0

    def _idle(self) -> None:
        self._ring.advance(Stick(), Stick())

    def _play_frame(self, action: int, opponent_action: int) -> float:
        if self._frames % FRAMES_A_PARTNER == 0:
            self._partner = SparringPartner(self.rng)
        self._frames += 1
        own, theirs = self._sticks[action], self._sticks[opponent_action]
        own, theirs = (own, theirs.mirrored()) if self._corner == "white" else (own.mirrored(), theirs)
        if self._is_scripted:
            theirs = self._partner.move(self._ring.way_to_opponent(other(self._corner)))
        return (
            self._ring.advance(own, theirs) if self._corner == "white" else -self._ring.advance(theirs, own)
        )

    def _look(self) -> np.ndarray:
        return super()._look() if self._corner == "white" else as_black_sees(super()._look())

    def state(self) -> None:
        return None  # a resumed run deals new opponents
