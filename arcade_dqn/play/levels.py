"""The opponents on the Play screen: the champion's own network, with slower and slower reactions."""

from typing import NamedTuple

from arcade_dqn.envs.emulator import FRAMES_A_SECOND


class Level(NamedTuple):
    name: str
    reaction: int  # frames; benchmarks/ladder.py checks that the gaps in strength are even

    @property
    def handicap(self) -> str:
        if not self.reaction:
            return "at full strength"
        return f"taking {self.reaction / FRAMES_A_SECOND:.2f} s to react"


LEVELS = (
    Level("Rookie", 108),
    Level("Amateur", 99),
    Level("Club", 90),
    Level("Pro", 81),
    Level("Champion", 0),
)
