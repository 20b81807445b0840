"""FIRE to start. Some Atari games stand still until it is pressed, which a greedy agent may never do."""

import numpy as np

from arcade_dqn.envs.history import History

PATIENCE = 60  # steps


class AutoFire:
    """Presses FIRE for an agent that has not for a while. It goes by past actions alone."""

    def __init__(self, fire: int) -> None:
        self._fire, self._waited = fire, np.zeros(1, np.int64)

    def __call__(self, history: History, q_values: np.ndarray) -> np.ndarray:
        choices = np.where(self._waited >= PATIENCE, self._fire, history.best(q_values))
        self._waited = (self._waited + 1) * (choices != self._fire)
        return choices
