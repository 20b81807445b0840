"""Reward shaping. The scores that are reported stay the game's own.

arcade-dqn train --headless --env MountainCar-v0 --reward examples/reward.py:speed_pays
"""

import numpy as np


def speed_pays(reward: float, observation: np.ndarray, next_observation: np.ndarray) -> float:
    """MountainCar pays nothing until the top. Gathering speed is the way there."""
    return reward + 300 * (abs(next_observation[1]) - abs(observation[1]))
