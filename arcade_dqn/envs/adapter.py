"""Between an agent and the raw observations and actions of one environment."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np


class Adapter(ABC):
    """A shallow copy goes its own way from there."""

    frame_skip = 1
    sees_screen = False

    def reset(self) -> None:  # noqa: B027
        """A new episode begins."""

    @abstractmethod
    def check(self, observation: Any) -> None:
        """Raises if it can tell that this is not the agent's game."""

    @abstractmethod
    def see(self, observation: Any) -> np.ndarray | None:
        """The frame to decide on, or None while the last action is still held."""

    def mask(self, info: dict[str, Any] | None) -> np.ndarray | None:
        """Which of the agent's actions are allowed now, if the game says."""
        return None

    @abstractmethod
    def action(self, number: int) -> Any:
        """What the environment's step() takes."""

    def spread(self, cells: np.ndarray) -> np.ndarray:
        """A value for each cell of a frame, laid over the whole screen."""
        raise NotImplementedError
