"""The levels of play. A weaker one is the same network, misjudging as a person does."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from arcade_dqn.envs.live import Level, Side

COURT_ROWS = slice(34, 194)  # of the screen
PADDLE_COLUMNS = {"left": slice(16, 20), "right": slice(140, 144)}
PADDLE_COLOURS = {"left": (213, 130, 74), "right": (92, 186, 92)}
USUAL_REACH = 80  # pixels. A reach of this length overshoots by the level's error, on average.
FURTHEST = 40  # pixels that it can be out by

# benchmarks/ladder.py checks that the gaps in strength are even.
LEVELS = (
    Level("Rookie", "often far from the ball", 16),
    Level("Amateur", "misjudging many balls", 8.5),
    Level("Club", "misjudging some balls", 3.8),
    Level("Pro", "now and then a little out", 1.8),
    Level("Champion", "at full strength", 0),
)


def as_left_sees(screen: np.ndarray) -> np.ndarray:
    """In a mirror and with the paddles' colours swapped, so that one network can play either side."""
    screen = cv2.flip(screen, 1)
    for side, other in (("left", "right"), ("right", "left")):
        lane = screen[COURT_ROWS, PADDLE_COLUMNS[side]]
        lane[(lane == PADDLE_COLOURS[other]).all(2)] = PADDLE_COLOURS[side]
    return screen


class Misjudgement(NamedTuple):
    """How a player is wrong about one ball. It sees its paddle out of place, and steers by what it sees."""

    start: int  # where the paddle was when the ball turned toward it
    offset: float
    overshoot: float  # a share of the way from there

    @classmethod
    def draw(cls, error: float, paddle: int, rng: np.random.Generator) -> Self:
        return cls(paddle, rng.normal(0, error), min(rng.exponential(error / USUAL_REACH), 0.5))

    def seen(self, screen: np.ndarray, side: Side, paddle: int) -> np.ndarray:
        shift = round(np.clip(self.offset - self.overshoot * (paddle - self.start), -FURTHEST, FURTHEST))
        screen = screen.copy()
        lane, bare = screen[COURT_ROWS, PADDLE_COLUMNS[side]], screen[COURT_ROWS.start, 0]
        is_paddle = (lane != bare).any(2) & (lane.min(2) < 200)  # the ball is white, and stays where it is
        rows, columns = np.nonzero(is_paddle)
        colours, lane[is_paddle] = lane[is_paddle], bare
        if len(rows):  # never quite out of sight
            rows += np.clip(shift, min(0, 3 - rows.max()), max(0, len(lane) - 4 - rows.min()))
        fits = (rows >= 0) & (rows < len(lane))
        lane[rows[fits], columns[fits]] = colours[fits]
        return screen
