"""An Atari game for one, frame by frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from ale_py import Action

from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.live import Controls, Decision, Level, LiveEnv, Side, Tick, Values


def joystick(controls: Controls, keys: list[Action]) -> int:
    """The game's action that is nearest to what the person holds."""
    x, y = controls.x, controls.y
    held = {"UP": y < -0.5, "DOWN": y > 0.5, "LEFT": x < -0.5, "RIGHT": x > 0.5, "FIRE": controls.fire}

    def fit(key: Action) -> int:
        return sum(1 if is_held else -10 for part, is_held in held.items() if part in key.name)

    return keys.index(max(keys, key=fit))


class LiveAtari(LiveEnv):
    can_rewind = True
    how_to_steer = "arrows or WASD, and ENTER fires"

    def __init__(self, cartridge: Cartridge) -> None:
        self.ale, self._keys = cartridge.start(sound=True), cartridge.survey.keys
        self.action_names = {number: key.name.lower() for number, key in enumerate(self._keys)}

    def reset(self, rng: np.random.Generator) -> None:
        self.ale.reset_game()
        for _ in range(rng.integers(1, 31)):
            self.ale.act(Action.NOOP)
        self._screen = self.ale.getScreenRGB()

    def observe(self, side: Side, ram: bool, level: Level | None = None) -> np.ndarray:
        return self.ale.getRAM() if ram else self._screen

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        move = moves["right"]
        action = joystick(move, self._keys) if isinstance(move, Controls) else move.action
        reward = self.ale.act(self._keys[action])
        self._screen = self.ale.getScreenRGB()
        return Tick({"right": reward}, self.ale.game_over(), {"right": action})

    def render(self, values: Values | None) -> np.ndarray:
        return self._screen

    def sound(self) -> np.ndarray:
        return self.ale.getAudio()

    def save(self) -> Any:
        return self.ale.cloneState(include_rng=True), self._screen  # a state holds no picture

    def restore(self, saved: Any) -> None:
        state, self._screen = saved
        self.ale.restoreState(state)
