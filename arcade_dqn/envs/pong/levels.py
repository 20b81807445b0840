"""The opponents on the Play screen: the champion's own network, with slower and slower reactions."""

import numpy as np

from arcade_dqn.envs.live import FRAMES_A_SECOND, Level
from arcade_dqn.envs.pong.cartridge import PADDLE_X

COURT_LENGTH = PADDLE_X["right"] - PADDLE_X["left"]  # in pixels, and so in frames of the ball's flight
REACTION_SPREAD = 8  # frames; nobody reacts equally fast each time


def level(name: str, reaction: int) -> Level:
    handicap = f"taking {reaction / FRAMES_A_SECOND:.2f} s to react" if reaction else "at full strength"
    return Level(name, handicap, reaction)


# benchmarks/ladder.py checks that the gaps in strength are even.
LEVELS = (
    level("Rookie", 108),
    level("Amateur", 99),
    level("Club", 90),
    level("Pro", 81),
    level("Champion", 0),
)


def waking_distance(reaction: int, rng: np.random.Generator) -> float:
    """A slow player stands still until a coming ball is this near, and so misses by arriving late.

    Delaying its sight would not do: the network times its shots so finely that any delay ruins them all.
    """
    return COURT_LENGTH - rng.normal(reaction, REACTION_SPREAD)
