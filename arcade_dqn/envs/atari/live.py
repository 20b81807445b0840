"""An Atari game for one, frame by frame."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from ale_py import Action, ALEInterface

from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.live import Controls, Decision, Level, LiveEnv, Side, Tick, Values

TILT = 0.25  # of a gamepad's stick. Each of the eight directions then has about an eighth of the circle.
# Q*bert's cubes lie on the diagonals, and its joystick is meant to be held turned by an eighth.
_TURNED = {
    Action.UPRIGHT: Action.UP,
    Action.DOWNRIGHT: Action.RIGHT,
    Action.DOWNLEFT: Action.DOWN,
    Action.UPLEFT: Action.LEFT,
}
TURNED_JOYSTICKS = ("qbert",)


def joystick(controls: Controls) -> Action:
    """A person has all 18 positions, also those that an agent's list leaves out, such as fire on the move."""
    x, y = controls.x, controls.y
    held = {"UP": y < -TILT, "DOWN": y > TILT, "LEFT": x < -TILT, "RIGHT": x > TILT, "FIRE": controls.fire}
    return getattr(Action, "".join(part for part, is_held in held.items() if is_held) or "NOOP")


def _parts(key: Action) -> list[str]:
    return re.findall("up|down|left|right|fire", key.name.lower())


class LiveAtari(LiveEnv):
    can_rewind = True
    how_to_steer = "arrows or WASD, and ENTER or X fires"

    def __init__(self, cartridge: Cartridge, ale: ALEInterface | None = None) -> None:
        self.ale, self._keys = ale or cartridge.start(sound=True), cartridge.survey.keys
        self.action_names = {n: "+".join(_parts(key)) or "stay" for n, key in enumerate(self._keys)}
        self._turned = _TURNED if cartridge.rom in TURNED_JOYSTICKS else {}

    def reset(self, rng: np.random.Generator) -> None:
        self.ale.reset_game()
        for _ in range(rng.integers(1, 31)):
            self.ale.act(Action.NOOP)
        self._screen = self.ale.getScreenRGB()

    def observe(self, side: Side, ram: bool, level: Level | None = None) -> np.ndarray:
        return self.ale.getRAM() if ram else self._screen

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        if isinstance(move := moves["right"], Controls):
            key, action = self._key_for(move), self._nearest(move)
        else:
            key, action = self._keys[move.action], move.action
        reward = self.ale.act(key)
        self._screen = self.ale.getScreenRGB()
        return Tick({"right": reward}, self.ale.game_over(), {"right": action})

    def _key_for(self, controls: Controls) -> Action:
        return self._turned.get(joystick(controls._replace(fire=False)), joystick(controls))

    def _nearest(self, controls: Controls) -> int:
        """The action that an agent should remember, while a person holds these."""
        held = _parts(self._key_for(controls))
        fits = [sum(1 if part in held else -10 for part in _parts(key)) for key in self._keys]
        return fits.index(max(fits))

    def render(self, values: Values | None) -> np.ndarray:
        return self._screen

    def sound(self) -> np.ndarray:
        return self.ale.getAudio()

    def save(self) -> Any:
        return self.ale.cloneState(include_rng=True), self._screen  # a state holds no picture

    def restore(self, saved: Any) -> None:
        state, self._screen = saved
        self.ale.restoreState(state)
