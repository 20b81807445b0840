"""The description of Gymnasium's lakes and cliffs."""

from typing import Any

import numpy as np

from arcade_dqn.envs.grids.picture import GridPicture
from arcade_dqn.envs.gym.game import GymGame
from arcade_dqn.envs.gym.live import LiveGym
from arcade_dqn.envs.live import LiveEnv, Values

LAKES = ("FrozenLake-v1", "FrozenLake8x8-v1")
IDS = (*LAKES, "CliffWalking-v1", "CliffWalkingSlippery-v1")


class LiveGrid(LiveGym):
    picture: GridPicture

    def render(self, values: Values | None) -> np.ndarray:
        return self.picture.draw(values, self.observe("right", ram=False))


class Grid(GymGame):
    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv:
        env = self.make(render_mode="rgb_array")
        world: Any = env.unwrapped
        if self.id.env in LAKES:
            letters, directions = world.desc.astype(str), ["left", "down", "right", "up"]
        else:
            letters, directions = np.full(world.shape, "F"), ["up", "right", "down", "left"]
            letters[-1, 1:-1], letters[-1, -1] = "H", "G"
        live = LiveGrid(self.id, env, dict(enumerate(directions)), self._keys)
        live.picture = GridPicture(letters, directions, "a hole" if self.id.env in LAKES else "the cliff")
        return live
