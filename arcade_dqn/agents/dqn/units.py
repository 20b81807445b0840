"""A game may count in kilometres or in cents. The network gets numbers near 1 either way."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from arcade_dqn.settings.learning import Architecture

ROWS_AT_ONCE = 16  # of the replay; measuring after every step would slow a small game
FURTHEST = 10.0  # spreads from the mean, for a number unlike any that it met in training


def _statistic(shape: tuple[int, ...], start: float = 0) -> nn.Buffer:
    return nn.Buffer(torch.full(shape, start, dtype=torch.float64))


class Units(nn.Module):
    """Measured over all of a run so far, and saved with its model."""

    def __init__(self, settings: Architecture, frame_shape: tuple[int, ...]) -> None:
        super().__init__()
        self._of_frames, self._of_rewards = settings.normalise_observations, settings.normalise_rewards
        if self._of_frames:
            self.mean, self.variance, self.gain = (_statistic(frame_shape) for _ in range(3))
            self.lowest, self.highest = _statistic(frame_shape, 1e300), _statistic(frame_shape, -1e300)
            self.frames_seen = _statistic(())
        if self._of_rewards:
            self.reward_unit = nn.Buffer(torch.ones(()))
            self.rewards_seen, self.reward_squares = _statistic(()), _statistic(())

    def from_frames(self, frames: Tensor) -> Tensor:
        return ((frames - self.mean) * self.gain).clamp(-FURTHEST, FURTHEST) if self._of_frames else frames

    def from_rewards(self, rewards: Tensor) -> Tensor:
        return rewards / self.reward_unit if self._of_rewards else rewards

    def to_rewards(self, values: Tensor) -> Tensor:
        return values * self.reward_unit if self._of_rewards else values

    def measure(self, rows: int, latest: Callable[[int], tuple[Tensor, Tensor]]) -> None:
        if not (self._of_frames or self._of_rewards) or (rows > ROWS_AT_ONCE and rows % ROWS_AT_ONCE):
            return
        frames, rewards = latest(ROWS_AT_ONCE if rows > ROWS_AT_ONCE else 1)
        if self._of_frames:
            self._measure_frames(frames.double())
        if self._of_rewards:  # the root mean square of those that aren't zero
            self.rewards_seen.add_((rewards != 0).sum())
            self.reward_squares.add_(rewards.double().square().sum())
            self.reward_unit.copy_((self.reward_squares / self.rewards_seen).sqrt().nan_to_num(1))

    def _measure_frames(self, frames: Tensor) -> None:
        self.frames_seen.add_(len(frames))
        share, shift = len(frames) / self.frames_seen, frames.mean(0) - self.mean
        self.variance.lerp_(frames.var(0, correction=0) + (1 - share) * shift**2, share)
        self.mean.add_(share * shift)
        torch.minimum(self.lowest, frames.amin(0), out=self.lowest)
        torch.maximum(self.highest, frames.amax(0), out=self.highest)
        # A flag that is seldom set has a tiny deviation, and must not drown the rest when it is.
        spread = self.variance.sqrt().maximum((self.highest - self.lowest) / 4)
        self.gain.copy_(torch.where(self.highest > self.lowest, 1 / spread, 0))
