"""An environment's actions as one numbered list, and which of them are allowed."""

import itertools
import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete

from arcade_dqn.errors import ArcadeError

MOST_ACTIONS = 4096


class Actions:
    """Each combination of several switches is one action."""

    def __init__(self, space: gymnasium.Space, game: object) -> None:
        self.space = space
        if isinstance(space, Discrete):
            starts, self._sizes = [int(space.start)], [int(space.n)]
        elif isinstance(space, MultiDiscrete):
            starts, self._sizes = space.start.ravel().tolist(), space.nvec.ravel().tolist()
        elif isinstance(space, MultiBinary):
            starts, self._sizes = [0] * math.prod(space.shape), [2] * math.prod(space.shape)
        else:
            kind = "continuous actions" if isinstance(space, Box) else "the actions"
            raise ArcadeError(f"{game} has {kind} {space}. A DQN needs one choice from a fixed list.")
        if (count := math.prod(self._sizes)) > MOST_ACTIONS:
            raise ArcadeError(f"{game} has {count:,} possible actions, and the limit is {MOST_ACTIONS:,}.")
        positions = np.array([*itertools.product(*map(range, self._sizes))])
        self._mask_cells = positions + np.cumsum([0, *self._sizes[:-1]])
        self._values = (positions + starts).astype(space.dtype).reshape(count, *space.shape or ())
        self._is_one_switch = isinstance(space, Discrete)
        self.numbers = range(starts[0], starts[0] + count) if self._is_one_switch else range(count)

    def value(self, number: int) -> Any:
        """What the environment's step() takes."""
        return number if self._is_one_switch else self._values[number].copy()

    def mask(self, info: Any, env: gymnasium.Env | None) -> np.ndarray | None:
        """For each action, whether it is allowed. Several switches have a flag for each position of each."""
        given = info.get("action_mask") if isinstance(info, dict) else None
        if given is None and env is not None and env.has_wrapper_attr("action_masks"):
            given = env.get_wrapper_attr("action_masks")()
        if given is None:
            return None
        flags = np.hstack(given) if isinstance(given, tuple) else np.ravel(given)
        if len(flags) == sum(self._sizes):
            return flags.astype(bool)[self._mask_cells].all(1)
        if isinstance(self.space, MultiBinary) and len(flags) == len(self._sizes):  # 2 allows both
            return ((flags == 2) | (flags == self._values.reshape(-1, len(flags)))).all(1)
        if len(flags) != len(self.numbers):
            raise ArcadeError(f"The action mask has {len(flags)} flags, which doesn't fit {self.space}.")
        return flags.astype(bool)
