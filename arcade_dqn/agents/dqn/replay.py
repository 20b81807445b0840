"""Experience replay. It stores each frame once, on the learner's device, and samples from them."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from arcade_dqn.agents.dqn.hardware import check_memory, upload
from arcade_dqn.agents.dqn.network import Inputs
from arcade_dqn.agents.dqn.priorities import Priorities
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.vector import Steps
from arcade_dqn.runs.archive import pieces
from arcade_dqn.settings.environment import View
from arcade_dqn.settings.learning import ReplaySettings

SMALLEST_ERROR = 0.01  # so that every transition keeps a chance of being drawn


class Minibatch(NamedTuple):
    """A row for each transition: a state, an action, and the n steps that followed."""

    slots: Tensor
    inputs: Inputs
    masks: Tensor | None
    actions: Tensor
    rewards: Tensor
    terminal: Tensor
    counted: Tensor  # false for the steps beyond the episode
    next_inputs: Inputs
    next_masks: Tensor | None
    weights: Tensor


class Replay:
    """A ring of slots. Every step fills one for each game, so a game's next slot is `games` further on.

    A slot holds a frame, with the action, reward and ending that *led to* it. The transition from a
    slot is thus told by the slots after it, and its stack of frames by the slots before.
    """

    def __init__(
        self, settings: ReplaySettings, games: int, view: View, spaces: Spaces, device: torch.device
    ) -> None:
        self._settings, self._games, self._view = settings, games, view
        self._size, self.rows_written = settings.replay_size // games * games, 0
        self.steps_for_a_batch = games * (settings.n_step + 1) + settings.batch_size
        check_memory(self.bytes_needed(settings, spaces), device)

        def column(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(self._size, *shape, dtype=dtype, device=device)

        self._frames = column(getattr(torch, spaces.frame_type), *spaces.frame_shape)
        self._actions, self._rewards, self._terminal = map(column, (torch.int64, torch.float32, torch.bool))
        self._ages = column(torch.int32)  # steps since the episode's first frame
        self._masks = column(torch.bool, len(spaces.actions)) if spaces.masked else None
        self._priorities, self._fresh_priority = Priorities(self._size, device), torch.ones((), device=device)

    @staticmethod
    def bytes_needed(settings: ReplaySettings, spaces: Spaces) -> int:
        frame = math.prod(spaces.frame_shape) * np.dtype(spaces.frame_type).itemsize
        return settings.replay_size * (frame + 21 + spaces.masked * len(spaces.actions))

    def add(self, actions: np.ndarray, steps: Steps) -> None:
        now, n = self.rows_written, self._settings.n_step
        row, priorities = self._row(now), self._priorities.values
        upload(self._frames[row], steps.frames)
        upload(self._actions[row], actions * ~steps.restarted)
        upload(self._rewards[row], steps.rewards)
        upload(self._terminal[row], steps.terminal)
        upload(self._ages[row], ~steps.restarted)
        self._ages[row].mul_(self._ages[self._row(now - 1)] + 1)
        if self._masks is not None and steps.masks is not None:
            upload(self._masks[row], steps.masks)
        # The oldest transitions have just lost a frame of their stack.
        priorities[self._row(now + max(self._view.stack, self._view.past_actions) - 1)].zero_()
        # Those from n steps ago now have all their rewards. An episode's last frame starts none.
        if now >= n:
            is_transition = self._ages[self._row(now - n + 1)] > 0
            torch.mul(self._fresh_priority, is_transition, out=priorities[self._row(now - n)])
        self.rows_written += 1

    def sample(self) -> Minibatch:
        settings = self._settings
        slots = self._priorities.draw(settings.batch_size, uniform=not settings.priority_exponent)
        ahead = self._along(slots, torch.arange(1, settings.n_step + 1, device=slots.device))
        counted = (self._ages.take(ahead) == 0).cumsum(1) == 0
        next_slots = (slots + counted.sum(1) * self._games) % self._size
        return Minibatch(
            slots, self.inputs(slots), self._masks_at(slots), self._actions.take(ahead[:, 0]),
            self._rewards.take(ahead), self._terminal.take(ahead), counted,
            self.inputs(next_slots), self._masks_at(next_slots), self._weights(slots),
        )  # fmt: skip

    def _weights(self, slots: Tensor) -> Tensor:
        """What is drawn more often counts for less. Rounding on a GPU may draw an empty slot: it counts 0."""
        priorities = self._priorities.values.take(slots)
        if not self._settings.priority_exponent:
            return priorities
        weights = torch.where(priorities > 0, priorities**-self._settings.weight_exponent, 0)
        return weights / weights.mean().clamp(min=1e-12)

    def reprioritise(self, slots: Tensor, errors: Tensor) -> None:
        priorities = (errors.abs() + SMALLEST_ERROR) ** self._settings.priority_exponent
        self._priorities.values.index_copy_(0, slots, priorities * (self._priorities.values.take(slots) > 0))
        self._fresh_priority.lerp_(priorities.max(), 0.01)

    def inputs(self, slots: Tensor) -> Inputs:
        """As `History` had it: an episode's first frame stands in for those before it."""
        ages = self._ages.take(slots % self._size).unsqueeze(1)

        def latest(count: int) -> Tensor:
            return self._along(slots, torch.arange(1 - count, 1, device=slots.device).maximum(-ages))

        frames = self._frames_at(latest(self._view.stack))
        return Inputs(frames, self._actions.take(latest(self._view.past_actions)))

    def paths(self, slots: Tensor) -> tuple[Tensor, Tensor]:
        """The frames of each transition from first to last, and the actions between them."""
        path = self._along(slots, torch.arange(self._settings.n_step + 1, device=slots.device))
        return self._frames_at(path), self._actions.take(path[:, 1:])

    def latest(self, rows: int) -> tuple[Tensor, Tensor]:
        """The frames and rewards of the last steps."""
        end = self.rows_written * self._games
        slots = torch.arange(end - rows * self._games, end, device=self._frames.device) % self._size
        return self._frames[slots], self._rewards[slots]

    def _frames_at(self, slots: Tensor) -> Tensor:
        return self._frames.index_select(0, slots.flatten()).unflatten(0, slots.shape)

    def _masks_at(self, slots: Tensor) -> Tensor | None:
        return None if self._masks is None else self._masks[slots % self._size]

    def _along(self, slots: Tensor, steps: Tensor) -> Tensor:
        return (slots.unsqueeze(1) + steps * self._games) % self._size

    def _row(self, row: int) -> slice:
        start = row * self._games % self._size
        return slice(start, start + self._games)

    def _contents(self) -> dict[str, Tensor]:
        used = min(self.rows_written * self._games, self._size)
        names = ("frames", "actions", "rewards", "terminal", "ages", "masks")
        columns = {name: getattr(self, f"_{name}") for name in names}
        columns["priorities"] = self._priorities.values
        return {name: column[:used] for name, column in columns.items() if column is not None}

    def state(self) -> dict[str, Any]:
        columns = self._contents() | {"fresh": self._fresh_priority}
        return {"rows": self.rows_written} | {name: column.cpu().numpy() for name, column in columns.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self.rows_written = state["rows"]
        self._fresh_priority.fill_(float(state["fresh"]))
        for name, column in self._contents().items():
            for rows, piece in pieces(state[name]):
                column[rows].copy_(torch.from_numpy(piece))
