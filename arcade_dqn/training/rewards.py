"""From the game's points to the rewards that are learned from. Scores stay as they are."""

import numpy as np

from arcade_dqn.envs.vector import Steps
from arcade_dqn.settings.environment import Rules

REWARDS_MEASURED = 100  # then the unit stays, or the replay's rewards would disagree


class Rewards:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.first_sizes: list[float] = []

    def __call__(self, steps: Steps) -> Steps:
        rules, rewards = self._rules, steps.rewards
        if rules.clip_rewards:
            rewards = np.sign(rewards)
        if rules.squash_rewards and rewards.any():
            rewards = self._squashed(rewards)
        if rules.ending_cost:
            rewards = rewards - rules.ending_cost * steps.terminal
        return steps if rewards is steps.rewards else steps._replace(rewards=rewards)

    def _squashed(self, rewards: np.ndarray) -> np.ndarray:
        """A usual reward counts 1, and one of 100 times that counts 10. Clipped, a ghost is worth a dot."""
        sizes = abs(rewards)
        self.first_sizes += sizes[sizes > 0][: REWARDS_MEASURED - len(self.first_sizes)].tolist()
        return np.sign(rewards) * np.sqrt(sizes / np.median(self.first_sizes))
