"""What the learners with a table share, and a saved table at play."""

from pathlib import Path
from typing import Any

import numpy as np

from arcade_dqn import seeds
from arcade_dqn.agents.protocols import Weights
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import Steps
from arcade_dqn.runs.model_file import ModelCard, read_weights


class Table:
    hardware = "cpu with a table"

    def __init__(self, spaces: Spaces, seed: int) -> None:
        self.q = np.zeros((spaces.frame_shape[0], len(spaces.actions)))
        self.mean_loss = 0.0
        self._ever_allowed = np.full(self.q.shape, not spaces.masked)
        self._rng = np.random.default_rng([seed, seeds.LEARNING])

    def choose(self, history: History) -> np.ndarray:
        q = self.latest_q = self.q[history.frames[:, -1].argmax(1)]  # frames are one-hot
        # Ties fall at random. Always taking the first would pin it to one wall until it had found a reward.
        highest = q[np.arange(len(q)), history.best(q), None]
        return history.best((q == highest) + self._rng.random(q.shape))

    def remember(self, actions: np.ndarray, steps: Steps) -> None:
        if steps.masks is not None:
            np.logical_or.at(self._ever_allowed, steps.frames.argmax(1), steps.masks)

    def weights(self, history: History) -> Weights:
        """Saved as the one layer that it is. What was never allowed in a state is put below all the rest."""
        q = np.where(self._ever_allowed, self.q, self.q.min() - 1)
        return {
            "head.weight": np.ascontiguousarray(q.T, np.float32),
            "head.bias": np.zeros(q.shape[1], np.float32),
        }

    def state(self) -> dict[str, Any]:
        return {"q": self.q, "loss": self.mean_loss, "ever_allowed": self._ever_allowed}

    def restore(self, state: dict[str, Any]) -> None:
        self.q[:], self._ever_allowed[:], self.mean_loss = state["q"], state["ever_allowed"], state["loss"]


class TablePolicy:
    def __init__(self, path: Path, card: ModelCard) -> None:
        shapes = {"head.weight": (len(card.actions), *card.frame_shape), "head.bias": (len(card.actions),)}
        self._q = read_weights(path, shapes)["head.weight"].T

    def q_values(self, history: History) -> np.ndarray:
        return self._q[history.frames[:, -1].argmax(1)]

    def saliency(self, history: History) -> np.ndarray:
        return history.frames[:, -1]
