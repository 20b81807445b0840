"""All that the loop knows of a learner, and all that a player knows of what was learned."""

from typing import Any, Protocol

import numpy as np

from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import Steps

Weights = dict[str, np.ndarray]


class Learner(Protocol):
    latest_q: np.ndarray  # behind its latest choices: for each game and action, in the rewards' units

    @property
    def hardware(self) -> str: ...

    @property
    def mean_loss(self) -> float: ...

    def choose(self, history: History) -> np.ndarray:
        """For each game, the allowed action that it values most."""

    def remember(self, actions: np.ndarray, steps: Steps) -> None: ...

    def learn(self, step: int, gamma: float, learning_rate: float) -> None:
        """Make the updates that are due by this step."""

    def weights(self, history: History) -> Weights:
        """For a model file, which may keep a probe from this history."""

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


class Policy(Protocol):
    def q_values(self, history: History) -> np.ndarray:
        """For each game and action, in the game's own units."""

    def saliency(self, history: History) -> np.ndarray:
        """How much each cell of the latest frames adds to the best action's lead."""
