"""What the trainer needs of a game."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np


class Outcome(NamedTuple):
    """What one step led to."""

    frame: np.ndarray
    reward: float = 0.0
    terminal: bool = False  # nothing after this counts toward the return: a game, life or point ended
    over: bool = False  # the episode is over, by the rules or by a time limit; `frame` is its true last


class Game(Protocol):
    def reset(self) -> np.ndarray:
        """Start an episode and return its first frame."""

    def step(self, action: int, rival_action: int) -> Outcome:
        """Actions index the agent's own list. Games without a rival network ignore the second."""

    def state(self) -> dict[str, Any] | None:
        """All that `restore` needs to go on exactly, or None if the game can only start afresh."""

    def restore(self, state: dict[str, Any]) -> None: ...
