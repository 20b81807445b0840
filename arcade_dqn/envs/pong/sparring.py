"""Scripted sparring partners for self-play. They read the ball's place from RAM; the agent never does."""

from collections import deque

import numpy as np

from arcade_dqn.envs.pong import cartridge as pong
from arcade_dqn.envs.pong.cartridge import Place, clamp

# A paddle here meets the ball with its middle.
CENTRED = (pong.PADDLE_HEIGHT - pong.BALL_HEIGHT) / 2
HABITS = {"predicts": 0.5, "follows": 0.3, "wanders": 0.12, "stands": 0.08}


def landing(x: float, y: float, slope: float) -> float:
    """Where a leftward ball reaches the left paddle, after its bounces."""
    height = pong.BALL_BOTTOM - pong.BALL_TOP
    unfolded = (y + slope * (x - pong.PADDLE_X["left"]) - pong.BALL_TOP) % (2 * height)
    return pong.BALL_TOP + height - abs(unfolded - height)


class SparringPartner:
    """A left player with a random habit, lag, speed and aim."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._habit = rng.choice(list(HABITS), p=list(HABITS.values()))
        lag = int(rng.integers(0, 24 if self._habit == "predicts" else 8))
        self._seen: deque[tuple[int, int] | None] = deque([None] * (lag + 2), maxlen=lag + 2)
        self._speed = rng.uniform(1.5, 8)
        self._spread = rng.uniform(1, 7)
        self._likes_edges = rng.random() < 0.5
        self._rests_at = rng.uniform(pong.HIGHEST, pong.LOWEST) if rng.random() < 0.6 else None
        self._aim = 0.0
        self._goal = rng.uniform(pong.HIGHEST, pong.LOWEST)
        self._coming = False

    def move(self, ball: tuple[int, int] | None, paddle: float) -> Place:
        self._seen.append(ball)
        before, now = self._seen[0], self._seen[1]
        if self._habit == "wanders" and self._rng.random() < 0.03:
            self._goal = self._rng.uniform(pong.HIGHEST, pong.LOWEST)
        elif self._habit in ("predicts", "follows") and before and now:
            self._watch(before, now)
        return Place(paddle + clamp(self._goal - paddle, -self._speed, self._speed))

    def _watch(self, before: tuple[int, int], now: tuple[int, int]) -> None:
        coming = now[0] < before[0]
        if coming and not self._coming:
            edge = self._rng.choice([-7, 7]) if self._likes_edges else 0
            self._aim = edge + self._rng.normal(0, self._spread / (3 if edge else 1))
        self._coming = coming
        if coming and self._habit == "predicts":
            self._goal = landing(*now, slope=now[1] - before[1]) - CENTRED + self._aim
        elif coming or self._habit == "follows":
            self._goal = now[1] - CENTRED + self._aim
        elif self._rests_at is not None:
            self._goal = self._rests_at
