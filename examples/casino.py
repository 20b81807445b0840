"""A game in which nothing can be won, to show how Q-learning fools itself. See docs/lab.md."""

import gymnasium
import numpy as np

BETS = 20


class Casino(gymnasium.Env):
    """Each bet wins or loses 1 by the toss of a coin, whatever the lights show. All true Q-values are 0."""

    observation_space = gymnasium.spaces.Box(-1, 1, (8,))
    action_space = gymnasium.spaces.Discrete(BETS)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        return self._lights(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        coin, closing_time = self.np_random.random(2)
        return self._lights(), 1.0 if coin < 0.5 else -1.0, bool(closing_time < 0.05), False, {}

    def _lights(self) -> np.ndarray:
        return self.np_random.uniform(-1, 1, 8).astype(np.float32)
