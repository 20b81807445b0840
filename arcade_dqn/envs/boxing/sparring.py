"""Scripted sparring partners for self-play. They read the boxers' places from RAM; the agent never does."""

from collections import deque

import numpy as np

from arcade_dqn.envs.boxing.ring import Stick

# A glove meets the head from this far to the side, and this far above or below it.
REACH, OFFSETS = (14, 28), (11, 27)
HABITS = {"hunts": 0.55, "waits": 0.15, "roams": 0.2, "flees": 0.05, "stands": 0.05}


class SparringPartner:
    """A boxer with a random habit, lag, pace, distance and eagerness."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._habit = rng, rng.choice(list(HABITS), p=list(HABITS.values()))
        self._seen: deque[tuple[int, int]] = deque(maxlen=int(rng.integers(1, 20)))
        self._distance, self._offset = rng.uniform(*REACH), rng.uniform(8, OFFSETS[1])
        self._pace, self._flailing = rng.uniform(0.6, 1.2), rng.random() ** 3
        self._hold, self._wandering = int(rng.integers(1, 16)), rng.random() * 0.4
        self._stick, self._frames = Stick(), 0

    def move(self, way: tuple[int, int]) -> Stick:
        self._seen.append(way)
        if self._frames % self._hold == 0:
            self._stick = self._think(*self._seen[0])
        self._frames += 1
        return self._stick

    def _think(self, across: int, down: int) -> Stick:
        rng = self._rng
        can_hit = abs(across) <= REACH[1] + 2 and OFFSETS[0] - 2 <= abs(down) <= OFFSETS[1] + 2
        punch = rng.random() < (0.8 if can_hit else self._flailing)
        if self._habit == "stands" or rng.random() > self._pace:
            return Stick(punch=punch)
        if self._habit == "roams" or rng.random() < self._wandering:
            return Stick(int(rng.integers(-1, 2)), int(rng.integers(-1, 2)), punch)
        x, y = _toward(across, self._distance), _toward(down, self._offset)
        if self._habit == "flees":
            return Stick(_toward(across, 60), _toward(down, 60), punch)
        return Stick(x * (self._habit == "hunts"), y, punch)


def _toward(way: int, wanted: float) -> int:
    """The direction that brings a gap nearer to the size that is wanted."""
    too_far = abs(way) - wanted
    return 0 if abs(too_far) < 2 else (1 if too_far > 0 else -1) * (1 if way >= 0 else -1)
