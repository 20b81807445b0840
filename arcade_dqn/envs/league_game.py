"""Two-player Pong for self-play: a script or a rival network holds the left paddle."""

from __future__ import annotations

from typing import Any

import numpy as np

from arcade_dqn.config.settings import Rules, View
from arcade_dqn.envs.atari import AtariGame
from arcade_dqn.envs.pong import PUSH_OF_ACTION, Move, Pong, Push
from arcade_dqn.envs.sparring import SparringPartner


class LeagueGame(AtariGame):
    def __init__(self, rules: Rules, view: View, rng: np.random.Generator, scripted: bool) -> None:
        self._pong = Pong()
        super().__init__(self._pong.ale, rules, view, rng)
        self._pushes = [PUSH_OF_ACTION[action] for action in view.actions or range(len(PUSH_OF_ACTION))]
        self._partner = SparringPartner(rng) if scripted else None

    def _start(self) -> None:
        self._pong.reset(two_players=True)

    def _idle(self) -> None:
        self._pong.advance(Push.NONE, Push.NONE)

    def _play_frame(self, action: int, rival_action: int) -> float:
        left: Move = self._pushes[rival_action]
        if self._partner:
            left = self._partner.move(self._pong.ball(), self._pong.court.left.position)
        point = self._pong.advance(left, self._pushes[action])
        if point and self._partner:
            self._partner = SparringPartner(self.rng)
        return point

    def state(self) -> dict[str, Any] | None:
        return None  # a resumed run deals new opponents
