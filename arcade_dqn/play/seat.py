"""A place at the table. An agent sits in it, a person, or both in turns."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field

import numpy as np

from arcade_dqn.envs.pong import PADDLE_X
from arcade_dqn.play.agent import Agent
from arcade_dqn.play.controls import Hand

COURT_LENGTH = PADDLE_X["right"] - PADDLE_X["left"]  # in pixels, and so in frames of the ball's flight
REACTION_SPREAD = 8  # frames; nobody reacts equally fast each time


@dataclass
class Seat:
    """While a person plays, the agent goes on watching, so it can take over on any frame."""

    name: str
    agent: Agent | None = None
    person_plays: bool = False
    reaction: int = 0  # frames from the opponent's hit until the agent may move
    hand: Hand = field(default_factory=Hand)
    _wakes_at: float | None = None

    def __post_init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._wakes_at = None
        if self.agent:
            self.agent = self.agent.clone()  # one agent may be given two seats
            self.agent.reset()

    def is_alert(self, ball_distance: int | None, rng: np.random.Generator) -> bool:
        """A slow player stands still until a coming ball is near, and so misses by arriving late.

        Delaying its sight would not do: the network times its shots so finely that any delay ruins them all.
        """
        if not self.reaction:
            return True
        if ball_distance is None:
            self._wakes_at = None
            return False
        if self._wakes_at is None:
            self._wakes_at = COURT_LENGTH - rng.normal(self.reaction, REACTION_SPREAD)
        return ball_distance <= self._wakes_at

    def memory(self) -> Seat:
        twin = copy.copy(self)
        twin.agent = self.agent and self.agent.clone()
        return twin

    def recall(self, memory: Seat) -> None:
        """Go back in time. Who holds the controls stays as it is now."""
        self.agent, self._wakes_at = memory.agent, memory._wakes_at
