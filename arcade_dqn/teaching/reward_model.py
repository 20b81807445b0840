"""A reward learned from choices between clips."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from arcade_dqn import seeds
from arcade_dqn.agents.dqn.network import follow
from arcade_dqn.agents.dqn.optimizer import Optimizer
from arcade_dqn.agents.dqn.policy import load_weights, weights_of
from arcade_dqn.teaching.choices import Pair
from arcade_dqn.teaching.reward_network import RewardEnsemble

PAIRS_IN_A_BATCH = 16
LEARNING_RATE, WEIGHT_DECAY, AVERAGING_RATE = 0.005, 0.3, 0.03
SPARSITY = 0.04
ODDS_OF_A_POINT = 3.0  # the log-odds that count as a reward of 1


def preference_loss(left: Tensor, right: Tensor, left_is_better: Tensor, slips: float = 0.1) -> Tensor:
    """Bradley-Terry: the odds that a clip is chosen are e to the power of its lead in reward.

    A teacher sometimes slips, so no lead makes a choice certain, and a wrong one can't pull without limit.
    """
    chance = slips / 2 + (1 - slips) * (left - right).sigmoid()
    return -(left_is_better * chance.log() + (1 - left_is_better) * (1 - chance).log())


class RewardModel:
    def __init__(self, network: RewardEnsemble, device: torch.device, seed: int) -> None:
        self.network, self._device = network.to(device), device
        self._learning = copy.deepcopy(self.network)  # `network` is its running average, which is steadier
        rate = torch.tensor(LEARNING_RATE, device=device)
        self._optimizer = Optimizer("adamw", self._learning, rate, WEIGHT_DECAY)
        self._rng = np.random.default_rng([seed, seeds.LEARNING])

    def _tensors(self, *arrays: np.ndarray) -> list[Tensor]:
        return [torch.from_numpy(array).to(self._device) for array in arrays]

    @torch.no_grad()
    def rewards(self, frames: Tensor, actions: Tensor) -> Tensor:
        """What the learner gets in place of the game's reward."""
        return self.as_reward(self.network(frames, actions))

    @staticmethod
    def as_reward(opinions: Any) -> Any:
        return opinions.mean(-1) / ODDS_OF_A_POINT

    @torch.no_grad()
    def opinions(self, frames: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return self.network(*self._tensors(frames, actions)).cpu().numpy()

    def fit(self, pairs: Mapping[int, Pair], left_is_better: Mapping[int, float]) -> None:
        """One update, on a batch of the choices."""
        numbers = self._rng.choice(list(left_is_better), PAIRS_IN_A_BATCH).tolist()
        clips = [clip for number in numbers for clip in (pairs[number].left, pairs[number].right)]
        odds = self._learning(
            *self._tensors(np.stack([c.frames for c in clips]), np.stack([c.actions for c in clips]))
        )
        left, right = odds.sum(1).unflatten(0, (-1, 2)).unbind(1)
        chosen = torch.tensor([[left_is_better[number]] for number in numbers], device=self._device)
        counts = torch.tensor(np.array([self._counts(number) for number in numbers]), device=self._device)
        # Choices say only which clip is better. That most steps are worth nothing is our assumption.
        loss = (counts * preference_loss(left, right, chosen)).mean() + SPARSITY * odds.abs().sum(1).mean()
        self._optimizer.step(loss)
        follow(self.network, self._learning, AVERAGING_RATE)

    def _counts(self, pair: int) -> np.ndarray:
        """Each member counts a choice more or less than the others do, or they would all end up alike."""
        return np.random.default_rng(pair).exponential(size=len(self.network.heads)).astype(np.float32)

    def state(self) -> dict[str, Any]:
        networks = {"average": weights_of(self.network), "learning": weights_of(self._learning)}
        return networks | {
            "optimizer": self._optimizer.state(),
            "rng": self._rng.bit_generator.state,
        }

    def restore(self, state: dict[str, Any]) -> None:
        load_weights(self.network, state["average"])
        load_weights(self._learning, state["learning"])
        self._optimizer.restore(state["optimizer"])
        self._rng.bit_generator.state = state["rng"]
