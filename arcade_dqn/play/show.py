"""A game that is played frame by frame for people to see, and that can run backwards."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.envs.emulator import FRAMES_A_SECOND
from arcade_dqn.envs.pong import Side
from arcade_dqn.play.controls import Controls
from arcade_dqn.play.seat import Seat

REWIND_FRAMES = 10 * FRAMES_A_SECOND
ESTIMATES_KEPT = 600


class Moment(NamedTuple):
    """What is seen of one frame."""

    screen: np.ndarray
    left: float = 0  # the scores; a game for one has only the right
    right: float = 0
    over: bool = False
    estimates: tuple[float, ...] = ()  # the featured agent's best Q on each frame of this rally


class Show(ABC):
    frames_a_second: float = FRAMES_A_SECOND
    aspect = 4 / 3
    can_rewind = True
    can_take_over = True
    how_to_steer = "arrows or WASD, and ENTER fires"
    action_names: list[str] | dict[int, str]  # of the environment's actions

    def __init__(self, seats: dict[Side, Seat], seed: int | None) -> None:
        self.seats, self._frames_owed = seats, 0.0
        self._rng = np.random.default_rng(seed)
        self.restart()

    def restart(self) -> None:
        for seat in self.seats.values():
            seat.reset()
        self.now = Moment(self._begin())
        self.was_rewound = False
        self._past: deque[tuple[Moment, Any, dict[Side, Seat]]] = deque(maxlen=REWIND_FRAMES)
        self._rally_ended = False

    @property
    def featured(self) -> Seat | None:
        """The seat whose agent's mind is shown: the right one, unless only the left agent is playing."""
        minded = [seat for _, seat in sorted(self.seats.items(), reverse=True) if seat.agent]
        return min(minded, key=lambda seat: seat.person_plays, default=None)

    def frames_due(self, speed: float = 1) -> int:
        """How many frames to play in this sixtieth of a second."""
        frames, self._frames_owed = divmod(
            self._frames_owed + speed * self.frames_a_second / FRAMES_A_SECOND, 1
        )
        return int(frames)

    def advance(self, controls: Mapping[Side, Controls]) -> None:
        if self.now.over:
            return
        if self.can_rewind:
            self._past.append(
                (self.now, self._save(), {side: seat.memory() for side, seat in self.seats.items()})
            )
        before, after = self.now, self._play(controls)
        estimates = () if self._rally_ended else before.estimates[1 - ESTIMATES_KEPT :]
        if self.featured and self.featured.agent:
            estimates = (*estimates, float(self.featured.agent.q_values.max()))
        self._rally_ended = self._ends_rally(before, after)
        self.now = after._replace(estimates=estimates)

    def rewind(self) -> bool:
        """Go back one frame, if there is one left."""
        if not self._past:
            return False
        self.now, saved, memories = self._past.pop()
        self._restore(saved)
        for side, memory in memories.items():
            self.seats[side].recall(memory)
        self.was_rewound, self._rally_ended = True, False
        return True

    @property
    def rewind_left(self) -> float:
        return len(self._past) / REWIND_FRAMES

    def sound(self) -> np.ndarray | None:
        """The latest frame's samples."""
        return None

    @abstractmethod
    def _begin(self) -> np.ndarray:
        """Start a game and return its first screen."""

    @abstractmethod
    def _play(self, controls: Mapping[Side, Controls]) -> Moment: ...

    def _ends_rally(self, before: Moment, after: Moment) -> bool:
        return False

    def _save(self) -> Any:
        raise NotImplementedError

    def _restore(self, saved: Any) -> None:
        raise NotImplementedError
