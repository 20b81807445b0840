"""From points to the rewards that are learned from."""

import numpy as np
import pytest
from conftest import settings_for

from arcade_dqn.envs.vector import Steps
from arcade_dqn.settings.environment import Rules
from arcade_dqn.training.rewards import Rewards


def learned(rewards, points, terminal=False):
    no = np.zeros(len(points), bool)
    return rewards(Steps(no, np.array(points, float), no | terminal, no, no)).rewards.tolist()


def test_clipping_and_the_cost_of_an_ending():
    assert learned(Rewards(Rules()), [30, 0, -2], terminal=True) == [30, 0, -2]
    rewards = Rewards(Rules(clip_rewards=True, ending_cost=0.5))
    assert learned(rewards, [30, 0, -2], terminal=[True, True, False]) == [0.5, -0.5, -1]


@pytest.mark.parametrize("unit", [0.01, 1, 50])
def test_squashing_counts_in_the_usual_reward_and_then_keeps_its_unit(unit):
    rewards = Rewards(Rules(squash_rewards=True))
    assert learned(rewards, [0, 0]) == [0, 0]
    assert learned(rewards, np.array([1, 1, 1, 0, -4, 100]) * unit) == pytest.approx([1, 1, 1, 0, -2, 10])
    learned(rewards, [unit] * 100)
    assert learned(rewards, [9 * unit] * 500) == pytest.approx([3] * 500)


def test_only_a_game_with_lives_pays_for_an_ending():
    costs = [settings_for({"preset": "atari", "env": env}).rules.ending_cost for env in ("qbert", "pong")]
    assert costs == [1, 0]
    for clips in (True, False):
        rules = settings_for({"preset": "atari", "clip_rewards": clips}).rules
        assert (rules.clip_rewards, rules.squash_rewards) == (clips, False)
