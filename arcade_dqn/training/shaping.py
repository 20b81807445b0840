"""Reward shaping: the learner gets what a user's function returns, while the score stays the game's own."""

import inspect
import math
from typing import Any

import numpy as np

from arcade_dqn import own_code
from arcade_dqn.envs.vector import Steps
from arcade_dqn.errors import ArcadeError

ARGUMENTS = ("observation", "action", "reward", "next_observation", "terminated")


class Shaping:
    """The function takes whichever of ARGUMENTS it needs, by their names."""

    def __init__(self, name: str, actions: tuple[int, ...], has_numbered_states: bool) -> None:
        self._name, self._function = name, own_code.find(name, "reward")
        self._actions, self._has_numbered_states = np.array(actions), has_numbered_states
        with own_code.blaming(name, "to be a reward", self._function):
            takes = inspect.signature(self._function).parameters.values()
            takes_all = any(each.kind is each.VAR_KEYWORD for each in takes)
            self._takes = ARGUMENTS if takes_all else [each.name for each in takes if each.name in ARGUMENTS]
            for each in takes:
                if (
                    each.name not in ARGUMENTS
                    and each.default is each.empty
                    and each.kind is not each.VAR_KEYWORD
                ):
                    raise ArcadeError(f"It asks for '{each.name}', but can have: {', '.join(ARGUMENTS)}.")

    def __call__(self, frames: np.ndarray, actions: np.ndarray, steps: Steps) -> Steps:
        columns: dict[str, Any] = {
            "observation": self._observations(frames),
            "action": self._actions[actions].tolist(),
            "reward": steps.rewards.tolist(),
            "next_observation": self._observations(steps.frames),
            "terminated": steps.terminal.tolist(),
        }
        rewards = np.zeros(len(actions))
        with own_code.blaming(self._name, "on a step", self._function):
            for game in np.flatnonzero(~steps.restarted).tolist():
                reward = self._function(**{name: columns[name][game] for name in self._takes})
                if reward is None or np.size(reward) != 1 or not math.isfinite(np.asarray(reward).item()):
                    raise ArcadeError(f"It should return one number, not {reward}.")
                rewards[game] = np.asarray(reward).item()
        return steps._replace(rewards=rewards)

    def _observations(self, frames: np.ndarray) -> Any:
        """Copies, in floats: bytes would wrap round when one is taken from another."""
        return frames.argmax(1).tolist() if self._has_numbered_states else frames.astype(float)
