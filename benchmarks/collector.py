"""Yardsticks for the bananas: random play, and a script that sees only the 37 numbers."""

from collections.abc import Callable

import gymnasium
import numpy as np

from arcade_dqn.envs.bananas.arena import EPISODE_STEPS, FORWARD, LEFT, RIGHT
from arcade_dqn.envs.bananas.game import NUMBERS
from arcade_dqn.envs.bananas.senses import BLUE, REACH, WALL, YELLOW

AHEAD = 3  # the middle ray
Player = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of the observations and the last actions


def collector(observations: np.ndarray, last_actions: np.ndarray) -> np.ndarray:
    """Turns to the yellow banana that is quickest to reach, and away from blue ones and walls."""
    rays = observations[:, :35].reshape(-1, 7, 5)
    distances = rays[:, :, 4] * REACH
    costs = np.where(rays[:, :, YELLOW] > 0, distances + 0.8 * abs(np.arange(7) - AHEAD), np.inf)
    goal, sees_one = costs.argmin(1), np.isfinite(costs.min(1))
    blocked = (rays[:, AHEAD, BLUE] * (distances[:, AHEAD] < 2.5)) + (
        rays[:, AHEAD, WALL] * (distances[:, AHEAD] < 5)
    )
    turning = last_actions >= LEFT
    roomier = np.where(distances[:, AHEAD:].sum(1) > distances[:, : AHEAD + 1].sum(1), LEFT, RIGHT)
    wander = np.where(blocked > 0, np.where(turning, last_actions, roomier), FORWARD)
    actions = np.where(sees_one, np.select([goal > AHEAD, goal < AHEAD], [LEFT, RIGHT], FORWARD), wander)
    dithers = turning & (actions >= LEFT) & (actions != last_actions)
    return np.where(dithers, np.where(blocked > 0, last_actions, FORWARD), actions)


def mean_score(player: Player, episodes: int = 1000) -> float:
    env = gymnasium.make_vec(NUMBERS, episodes)
    observations, _ = env.reset(seed=0)
    actions, total = np.zeros(episodes, np.int64), 0.0
    for _ in range(EPISODE_STEPS):
        actions = player(observations, actions)
        observations, rewards, *_ = env.step(actions)
        total += rewards.mean()
    return total


def at_random(seed: int = 0) -> Player:
    rng = np.random.default_rng(seed)
    return lambda observations, _: rng.integers(4, size=len(observations))


if __name__ == "__main__":
    print(f"random {mean_score(at_random()):+.2f}, scripted {mean_score(collector):+.2f}")
