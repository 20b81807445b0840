"""The latest frames and actions of each game: all that a network sees."""

from __future__ import annotations

import numpy as np

from arcade_dqn.config.settings import View


class History:
    """Oldest first. A new episode repeats its first frame, and its past actions are action 0."""

    def __init__(self, view: View, first_frames: np.ndarray) -> None:
        self.frames = np.repeat(first_frames[:, None], view.stack, axis=1)
        self.actions = np.zeros((len(first_frames), view.past_actions), np.int64)

    def push(self, actions: np.ndarray, frames: np.ndarray, restarted: np.ndarray | None = None) -> None:
        """Note the actions just taken, and the frames that they led to."""
        self.frames = np.concatenate([self.frames[:, 1:], frames[:, None]], axis=1)
        self.actions = np.concatenate([self.actions, actions[:, None]], axis=1)[:, 1:]
        if restarted is not None and restarted.any():
            self.frames[restarted] = frames[restarted, None]
            self.actions[restarted] = 0
