"""FIRE to start. Some Atari games stand still until it is pressed, which a greedy agent may never do."""

import numpy as np

PATIENCE = 60  # steps


class AutoFire:
    """Presses FIRE for an agent that has not for a while. It goes by past actions alone."""

    def __init__(self, fire: int) -> None:
        self._fire, self._waited = fire, np.zeros(1, np.int64)

    def __call__(self, choices: np.ndarray) -> np.ndarray:
        choices = np.where(self._waited >= PATIENCE, self._fire, choices)
        self._waited = (self._waited + 1) * (choices != self._fire)
        return choices
