"""Two-player Pong for self-play: a script or an earlier snapshot holds the left paddle."""

import numpy as np

from arcade_dqn.envs.atari.env import AtariEnv
from arcade_dqn.envs.pong.cartridge import PUSH_OF_ACTION, Move, PongEmulator, Push
from arcade_dqn.envs.pong.sparring import SparringPartner
from arcade_dqn.envs.vector import Outcome
from arcade_dqn.settings.environment import Rules, View

LONGEST_GAME = 24_000  # frames; two good players could rally for ever


class LeagueEnv(AtariEnv):
    def __init__(
        self, emulator: PongEmulator, rules: Rules, view: View, rng: np.random.Generator, scripted: bool
    ) -> None:
        super().__init__(emulator.ale, [], rules, view, rng)
        self._emulator, self._partner = emulator, SparringPartner(rng) if scripted else None
        self._pushes = [PUSH_OF_ACTION[action] for action in view.actions or range(len(PUSH_OF_ACTION))]

    def step(self, action: int, opponent_action: int) -> Outcome:
        outcome = super().step(action, opponent_action)
        return outcome._replace(over=True) if self._emulator.court.frame >= LONGEST_GAME else outcome

    def _start(self) -> None:
        self._emulator.reset(two_players=True)
        self._partner = self._partner and SparringPartner(self.rng)

    def _idle(self) -> None:
        self._emulator.advance(Push.NONE, Push.NONE)

    def _play_frame(self, action: int, opponent_action: int) -> float:
        left: Move = self._pushes[opponent_action]
        if self._partner:
            left = self._partner.move(self._emulator.ball(), self._emulator.court.left.position)
        if point := self._emulator.advance(left, self._pushes[action]):
            self._partner = self._partner and SparringPartner(self.rng)
        return point

    def state(self) -> None:
        return None  # a resumed run deals new opponents
