"""An Atari game frame by frame, for an agent from elsewhere. It deals the games that our own agents get."""

from typing import Any

import gymnasium
import numpy as np

from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.atari.env import AtariEnv
from arcade_dqn.settings.environment import Rules, View


class _Unshrunken(AtariEnv):
    def _frame(self, earlier_screen: np.ndarray | None) -> np.ndarray:
        return self.ale.getScreenRGB()


class RawAtari(gymnasium.Env):
    def __init__(self, cartridge: Cartridge, rules: Rules, rng: np.random.Generator) -> None:
        keys, view = cartridge.survey.keys, View(frame_skip=1, max_pool=False)
        self._env = _Unshrunken(cartridge.start(), keys, rules, view, rng)
        self.action_space = gymnasium.spaces.Discrete(len(keys))

    def reset(self, **_: Any) -> tuple[np.ndarray, dict[str, Any]]:
        return self._env.reset().frame, {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        outcome = self._env.step(int(action), 0)
        return outcome.frame, outcome.reward, outcome.over, False, {}
