"""The opponents on the Play screen: the champion's own network, with slower and slower eyes."""

from typing import NamedTuple

from arcade_dqn.envs.emulator import FRAMES_A_SECOND


class Level(NamedTuple):
    name: str
    lag: int  # frames; benchmarks/ladder.py checks that the gaps in strength are even

    @property
    def handicap(self) -> str:
        if not self.lag:
            return "at full strength"
        return f"seeing the ball {self.lag * 1000 / FRAMES_A_SECOND:.0f} ms late"


LEVELS = (Level("Rookie", 48), Level("Amateur", 30), Level("Club", 18), Level("Pro", 9), Level("Champion", 0))
