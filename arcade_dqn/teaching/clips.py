"""Cutting the training games into clips that a teacher could be asked about."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.envs.vector import State, Steps
from arcade_dqn.teaching.choices import Clip

KEPT = 256


class Candidate(NamedTuple):
    clip: Clip
    true_rewards: np.ndarray  # for a scripted teacher's eyes only


class ClipCutter:
    def __init__(self, clip_steps: int, game_states: Callable[[], list[State]]) -> None:
        self._clip_steps, self._game_states = clip_steps, game_states
        self.latest: deque[Candidate] = deque(maxlen=KEPT)
        self._starts: list[State] = []
        self._taken: list[tuple[np.ndarray, ...]] = []

    def note(self, actions: np.ndarray, steps: Steps) -> None:
        """Call after each of the loop's steps."""
        self._taken.append((actions, steps.frames, steps.rewards, steps.restarted))
        if len(self._taken) > self._clip_steps:
            self._cut()
            del self._taken[:-1]  # its last frame is the next clip's first
        if len(self._taken) == 1:
            self._starts = self._game_states()

    def _cut(self) -> None:
        actions, frames, rewards, restarted = (
            np.stack(each, axis=1) for each in zip(*self._taken, strict=True)
        )
        for game in np.flatnonzero(~restarted[:, 1:].any(1)).tolist():
            clip = Clip(
                self._starts[game]["game"], frames[game], actions[game, 1:], np.zeros(self._clip_steps)
            )
            self.latest.append(Candidate(clip, rewards[game, 1:]))

    def state(self) -> dict[str, Any]:
        return {"latest": list(self.latest), "starts": self._starts, "taken": self._taken}

    def restore(self, state: dict[str, Any]) -> None:
        self.latest.extend(Candidate(Clip(*clip), rewards) for clip, rewards in state["latest"])
        self._starts, self._taken = state["starts"], state["taken"]
