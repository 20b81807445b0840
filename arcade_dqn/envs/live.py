"""An environment that is played frame by frame, for people to see and to steer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

Side = Literal["left", "right"]  # a game for one has only the right
FRAMES_A_SECOND = 60
SOUND_RATE = 31_400
# Two greedy networks would play the same rally for ever, so between them actions are sticky.
STICKY_BETWEEN_AGENTS = 0.25
Values = Callable[[np.ndarray], np.ndarray]  # from frames to an agent's Q-values; NaN for unused actions


class Level(NamedTuple):
    name: str
    handicap: str  # in words
    error: float  # how far it misjudges, in the game's own measure; 0 is full strength


class Controls(NamedTuple):
    """One person's input on one frame, whatever the device."""

    x: float = 0.0  # from -1 (left) to 1
    y: float = 0.0  # from -1 (up) to 1
    fire: bool = False
    pointer: float | None = None  # the screen row that the mouse is on, while the mouse steers

    @property
    def moves(self) -> bool:
        return bool(self.x or self.y)


class Decision(NamedTuple):
    """An agent's input on one frame."""

    action: Any


class Tick(NamedTuple):
    """What one frame led to."""

    rewards: Mapping[Side, float]
    over: bool
    overruled: Mapping[Side, int] = {}  # the action that counts as taken, where it was not the agent's


class Film(NamedTuple):
    screens: list[np.ndarray]
    frames_a_second: float
    aspect: float


class LiveEnv(ABC):
    frames_a_second: float = FRAMES_A_SECOND
    aspect = 4 / 3
    can_rewind = False
    points = 0  # that win the match, in a game of rallies
    has_two_scores = False
    mirrored: Side | None = None  # the seat from which an agent sees the game in a mirror
    how_to_steer = ""  # empty if no person can
    keys_of_two = "", ""  # of the left player, and of the right
    tip = ""
    action_names: Mapping[int, str]
    info: dict[str, Any] | None = None

    @abstractmethod
    def reset(self, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def observe(self, side: Side, ram: bool, level: Level | None = None) -> Any:
        """What an agent in that seat is given to see."""

    def waits_for(self, controls: Controls) -> bool:
        """Whether time stands still while a person holds just these."""
        return False

    @abstractmethod
    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick: ...

    @abstractmethod
    def render(self, values: Values | None) -> np.ndarray: ...

    def sound(self) -> np.ndarray | None:
        """The latest frame's samples."""
        return None

    def save(self) -> Any:
        raise NotImplementedError

    def restore(self, saved: Any) -> None:
        raise NotImplementedError

    def close(self) -> None:  # noqa: B027
        pass
