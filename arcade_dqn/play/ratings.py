"""Strengths on the Elo scale, from the points that players have won from each other (Bradley and Terry)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ELO = 400 / math.log(10)  # 400 more is ten points won for each one lost
PRIOR = 1 / 9  # a faint pull toward the middle, which is where one who has not played yet stands
HEAD_START = 0.25  # points for each side of a bout, or a whitewash would mean a gap of any size
SURE = 3  # standard errors either side. A class has hundreds of pairs, and each gap is a claim.


class Bout(NamedTuple):
    """Two players by number, and their points. A rally that was drawn tells nothing of who is ahead."""

    first: int
    second: int
    won: float
    lost: float


class Ratings(NamedTuple):
    rating: np.ndarray
    doubt: np.ndarray  # either side of it

    def places(self) -> tuple[np.ndarray, np.ndarray]:
        """Each one's best and worst. A player is ahead of another only if their intervals don't meet."""
        is_ahead = np.greater.outer(self.rating - self.doubt, self.rating + self.doubt)
        return 1 + is_ahead.sum(0), len(self.rating) - is_ahead.sum(1)


def rate(players: int, bouts: Sequence[Bout]) -> Ratings:
    first, second = (np.array([bout[n] for bout in bouts], int) for n in (0, 1))
    won, lost = (np.array([bout[n] for bout in bouts]) + HEAD_START for n in (2, 3))
    points = won + lost
    strength = np.zeros(players)
    for _ in range(100):  # Newton's method, in short steps
        chance = 1 / (1 + np.exp(strength[second] - strength[first]))
        surprise, variance = won - points * chance, points * chance * (1 - chance)
        slope = (
            np.bincount(first, surprise, players) - np.bincount(second, surprise, players) - PRIOR * strength
        )
        meetings = np.zeros((players, players))
        np.add.at(meetings, (first, second), variance)
        meetings += meetings.T
        curvature = np.diag(meetings.sum(1) + PRIOR) - meetings
        step = np.linalg.solve(curvature, slope)
        strength += step / max(1, abs(step).max())
        if abs(step).max() < 1e-6:
            break
    # Some styles suit some opponents, so bouts scatter more than tossed coins. The doubt grows with that.
    scatter = max(1.0, (surprise**2 / variance.clip(min=0.5)).sum() / max(len(bouts) - players + 1, 1))
    variances = np.diag(np.linalg.inv(curvature)) - 1 / (PRIOR * players)  # counted from the field's mean
    return Ratings(ELO * strength, SURE * ELO * np.sqrt(scatter * variances.clip(min=0)))
