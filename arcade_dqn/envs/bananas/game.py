"""The bananas' description."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from arcade_dqn.envs.bananas import arena, senses
from arcade_dqn.envs.bananas.arena import Arenas
from arcade_dqn.envs.bananas.drawing import close_up, draw
from arcade_dqn.envs.bananas.env import STEPS_A_SECOND
from arcade_dqn.envs.bananas.vector import BananaEnvs
from arcade_dqn.envs.game import Rays, Teachable
from arcade_dqn.envs.gym.game import GymGame
from arcade_dqn.envs.gym.live import LiveGym
from arcade_dqn.envs.live import Controls, Decision, Film, LiveEnv, Side, Tick
from arcade_dqn.envs.vector import VectorEnv
from arcade_dqn.settings.environment import Rules, View

IDS = NUMBERS, PIXELS = "Bananas-v0", "BananasPixels-v0"

for _name in IDS:
    gymnasium.register(
        _name,
        entry_point="arcade_dqn.envs.bananas.env:BananaEnv",
        vector_entry_point="arcade_dqn.envs.bananas.env:BananaVectorEnv",
        reward_threshold=13,
        kwargs={"pixels": _name == PIXELS},
    )


class LiveBananas(LiveGym):
    """The game has no action for standing still, so it waits while a person holds no key."""

    how_to_steer = "arrows or WASD. Time passes only while you move"
    _has_just_turned = False

    def waits_for(self, controls: Controls) -> bool:
        return max(abs(controls.x), abs(controls.y)) <= 0.5

    def step(self, moves: Mapping[Side, Decision | Controls]) -> Tick:
        if isinstance(held := moves["right"], Decision):
            return super().step(moves)
        turns, goes = abs(held.x) > 0.5, abs(held.y) > 0.5
        self._has_just_turned = turns and not (goes and self._has_just_turned)  # both keys take turns
        if self._has_just_turned:
            action = arena.LEFT if held.x < 0 else arena.RIGHT
        else:
            action = arena.FORWARD if held.y < 0 else arena.BACK
        return super().step({"right": Decision(action)})._replace(overruled={"right": action})


class Bananas(GymGame):
    how_to_steer = LiveBananas.how_to_steer
    teachable = Teachable(
        "teach-banana",
        "Teach it to collect the yellow ones, or the blue ones, or to touch none.",
        Rays(len(senses.RAYS), senses.REACH, gains=(2.0, 2.0, 0.4)),  # a wall stays near for many steps
    )

    def preset(self, chosen: Mapping[str, str]) -> str:
        return "banana-pixels" if self.id.env == PIXELS else "banana-fast"

    def unused_settings(self, view: View) -> dict[str, str]:
        return super().unused_settings(view) | {"env_arg": "env"}

    def make_envs(self, rules: Rules, view: View, seed: int, indices: Sequence[int]) -> VectorEnv:
        preprocess = self.preprocessing(view)

        def pictures(arenas: Arenas) -> np.ndarray:
            return np.array([*map(preprocess, senses.pictures(arenas))])

        return BananaEnvs(pictures if self.id.env == PIXELS else senses.numbers, rules, view, seed, indices)

    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv:
        return LiveBananas(self.id, self.make(render_mode="rgb_array"), dict(enumerate(arena.ACTION_NAMES)))

    def film(self, view: View, start: dict[str, Any], actions: np.ndarray) -> Film:
        arenas, pixels = Arenas(1), self.id.env == PIXELS
        arenas.restore(0, start)
        screens, path = [draw(arenas, pixels)], [arenas.position[0]]
        for action in np.array(view.actions or arena.ACTIONS)[actions, None]:
            arenas.step(action)
            screens.append(draw(arenas, pixels))
            path.append(arenas.position[0])
        frame = close_up(np.array(path))
        return Film([screen[frame].copy() for screen in screens], STEPS_A_SECOND, 1)
