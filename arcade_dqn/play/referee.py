"""One side of a tournament's bout, played in a worker."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from arcade_dqn.agents import own_networks
from arcade_dqn.agents.agent import load_agent
from arcade_dqn.envs.live import FRAMES_A_SECOND
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.play.match import Match, Seat

LONGEST_RALLY = 30 * FRAMES_A_SECOND  # after which it is drawn


class Referee:
    def __init__(self, networks: Sequence[str]) -> None:
        own_networks.offer(networks[::-1])
        self._load = lru_cache(64)(load_agent)
        self._match: Match | None = None

    def play(self, order: tuple[Path, Path, Sequence[int], int, int]) -> tuple[float, float, int] | str:
        """The left's points, the right's, and the rallies drawn. Or else what went wrong."""
        left, right, seed, most_points, most_frames = order
        try:
            match = self._seat(Seat("", self._load(left)), Seat("", self._load(right)), seed)
            scores, draws, rally = np.zeros(2), 0, 0
            for _ in range(most_frames):
                before = match.now
                match.advance({})
                gained = match.now.left - before.left, match.now.right - before.right
                rally = 0 if any(gained) else rally + 1
                if any(gained):
                    scores += gained
                if match.now.over or rally >= LONGEST_RALLY:
                    draws, rally = draws + (rally >= LONGEST_RALLY), 0
                    match.restart()
                if not rally and scores.sum() + draws >= most_points:
                    break
        except ArcadeError as error:
            return explain(error)
        return float(scores[0]), float(scores[1]), draws

    def _seat(self, left: Seat, right: Seat, seed: Sequence[int]) -> Match:
        assert right.agent
        self._match = match = self._match or Match(
            right.agent.game, right, left
        )  # an emulator is slow to start
        match.seats, match.rng, match.can_rewind = (
            {"left": left, "right": right},
            np.random.default_rng(seed),
            False,
        )
        match.restart()
        return match

    def close(self) -> None:
        if self._match:
            self._match.close()
