"""The latest frames and actions of each game: all that a network sees."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from arcade_dqn.settings.environment import View


@dataclass
class History:
    """Oldest first. A new episode repeats its first frame, and its past actions are action 0."""

    frames: np.ndarray
    actions: np.ndarray
    masks: np.ndarray | None = None  # the actions that are allowed now, if the game says

    @classmethod
    def begin(cls, view: View, frames: np.ndarray, masks: np.ndarray | None = None) -> Self:
        no_actions = np.zeros((len(frames), view.past_actions), np.int64)
        return cls(np.repeat(frames[:, None], view.stack, axis=1), no_actions, masks)

    def push(
        self, actions: np.ndarray, frames: np.ndarray, restarted: np.ndarray, masks: np.ndarray | None = None
    ) -> None:
        """Note the actions just taken, and the frames that they led to."""
        self.frames = np.concatenate([self.frames[:, 1:], frames[:, None]], axis=1)
        self.actions = np.concatenate([self.actions, actions[:, None]], axis=1)[:, 1:]
        self.masks = masks
        if restarted.any():
            self.frames[restarted] = frames[restarted, None]
            self.actions[restarted] = 0

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each game, the allowed action with the highest value."""
        return (values if self.masks is None else np.where(self.masks, values, -np.inf)).argmax(1)


Chooser = Callable[[History, np.ndarray], np.ndarray]  # from the Q-values of each game to its action
