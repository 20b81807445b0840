"""A place at the table. An agent sits in it, a person, or both in turns."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field

import numpy as np

from arcade_dqn.play.agent import Agent
from arcade_dqn.play.controls import Hand

OWN_PADDLE_COLUMNS = slice(140, 144)


@dataclass
class Seat:
    """While a person plays, the agent goes on watching, so it can take over on any frame."""

    name: str
    agent: Agent | None = None
    person_plays: bool = False
    lag: int = 0  # frames by which the agent's sight of the ball and the opponent is late
    hand: Hand = field(default_factory=Hand)
    _seen: tuple[np.ndarray, ...] = ()

    def __post_init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._seen = ()
        if self.agent:
            self.agent = self.agent.clone()  # one agent may be given two seats
            self.agent.reset()

    def perceived(self, screen: np.ndarray) -> np.ndarray:
        """The screen as the agent gets it, with its own paddle on the right.

        A slow person still knows where their hand is, so the lag spares the agent's own paddle. It
        then moves as smoothly as ever, and misses by arriving late.
        """
        if not self.lag:
            return screen
        self._seen = (*self._seen[-self.lag :], screen)
        late = self._seen[0].copy()
        late[:, OWN_PADDLE_COLUMNS] = screen[:, OWN_PADDLE_COLUMNS]
        return late

    def memory(self) -> Seat:
        twin = copy.copy(self)
        twin.agent = self.agent and self.agent.clone()
        return twin

    def recall(self, memory: Seat) -> None:
        """Go back in time. Who holds the controls stays as it is now."""
        self.agent, self._seen = memory.agent, memory._seen
