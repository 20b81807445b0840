"""An agent in Gymnasium's own Atari environment: it skips, shrinks and stacks the frames itself."""

from typing import Any

import gymnasium
import numpy as np
from ale_py import Action, ALEState
from ale_py.env import AtariEnv

from arcade_dqn.envs.adapter import Adapter
from arcade_dqn.envs.atari.emulator import SCREEN_WIDTH, Cartridge, grey
from arcade_dqn.envs.atari.env import preprocessing
from arcade_dqn.envs.atari.fovea import Afterimage
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import View


class AtariAdapter(Adapter):
    """For an environment that shows every frame, and has the game's own list of actions."""

    def __init__(self, cartridge: Cartridge, view: View) -> None:
        self._cartridge, self._view, self._preprocess = cartridge, view, preprocessing(view)
        self.frame_skip, self.sees_screen = view.frame_skip, view.observation == "pixels"
        self._screen_shape = (cartridge.survey.screen_rows, SCREEN_WIDTH)
        screens = [(*self._screen_shape, 3), *([] if self._preprocess.in_colour else [self._screen_shape])]
        self._shapes = screens if self.sees_screen else [(128,)]
        self._knows_the_game = not self.sees_screen
        self.reset()

    def reset(self) -> None:
        self._frames_held = self.frame_skip - 1
        self._earlier_screen: np.ndarray | None = None
        self._afterimage: Afterimage | None = None

    def check(self, observation: Any) -> None:
        self._check_form(getattr(observation, "shape", None), getattr(observation, "dtype", "no array"))
        if not self._knows_the_game:  # only the first screen can tell: later levels look different
            screen = grey(observation)
            agreeing = ((self._cartridge.survey.first_screens == screen) & (screen > 0)).sum((1, 2))
            if agreeing.max() < 0.4 * np.count_nonzero(screen):
                raise ArcadeError(
                    f"This agent plays {self._cartridge.rom}, but its first screen is like another game's. "
                    "If it is the right game, say so by load_agent(model, env=env)."
                )
            self._knows_the_game = True

    def _check_form(self, shape: object, kind: object) -> None:
        if shape not in self._shapes or kind != np.uint8:
            needed = (
                "raw {}x{} RGB screen".format(*self._screen_shape) if self.sees_screen else "128 cells of RAM"
            )
            raise ArcadeError(
                f"This agent needs the {needed}, as bytes, but gets {shape} of {kind}. "
                f"Make the game with obs_type='{'rgb' if self.sees_screen else 'ram'}' and no wrappers."
            )

    def see(self, observation: Any) -> np.ndarray | None:
        self._frames_held += 1
        if self._frames_held < self.frame_skip:
            self._note(observation)
            return None
        self._frames_held = 0
        if not self.sees_screen:
            return np.array(observation)
        self._screen = self._kept(observation)
        frame, self._afterimage = self._preprocess(self._screen, self._earlier_screen, self._afterimage)
        self._note(observation)
        return frame

    def _kept(self, screen: np.ndarray) -> np.ndarray:
        return np.array(screen if self._preprocess.in_colour else grey(screen))

    def _note(self, observation: np.ndarray) -> None:
        if self.sees_screen and self._view.max_pool and self._frames_held == self.frame_skip - 1:
            self._earlier_screen = self._kept(observation)

    def action(self, number: int) -> int:
        return number

    def spread(self, cells: np.ndarray) -> np.ndarray:
        return self._preprocess.spread(cells, self._screen)


class FittedAdapter(AtariAdapter):
    """For one given environment, whatever its frame skip and its list of actions."""

    def __init__(self, cartridge: Cartridge, view: View, env: gymnasium.Env) -> None:
        super().__init__(cartridge, view)
        stock = env.unwrapped
        if not isinstance(stock, AtariEnv) or stock._game != cartridge.rom:
            raise ArcadeError(
                f"This agent plays {cartridge.rom}, but env is {env.spec.id if env.spec else stock}."
            )
        self._check_form(env.observation_space.shape, env.observation_space.dtype)
        self._check_skip(stock._frameskip)
        keys, own = [getattr(Action, name) for name in stock.get_action_meanings()], cartridge.survey.keys
        used = {number: own[number] for number in view.actions or range(len(own))}
        if env.action_space != gymnasium.spaces.Discrete(len(keys)) or not set(used.values()) <= set(keys):
            raise ArcadeError(f"env's actions, {env.action_space}, lack some that this agent uses.")
        self._actions = {number: keys.index(key) for number, key in used.items()}
        self._ale, self._knows_the_game = stock.ale, True
        self._twin = cartridge.start() if self.sees_screen and view.max_pool else None

    def _check_skip(self, skip: object) -> None:
        if not isinstance(skip, int) or self.frame_skip % skip:
            raise ArcadeError(
                f"This agent decides every {self.frame_skip} frames, but a step of env takes {skip}. "
                f"Make it with frameskip=1 or frameskip={self.frame_skip}."
            )

    def reset(self) -> None:
        super().reset()
        self._latest: tuple[int, ALEState | None] | None = None  # the frame's number, and the game then

    def see(self, observation: Any) -> np.ndarray | None:
        now = self._ale.getEpisodeFrameNumber()  # wrappers may skip frames too, so the emulator is asked
        if self._latest and (skipped := now - self._latest[0] - 1) > 0 and not self._ale.game_over():
            self._check_skip(skipped + 1)
            self._frames_held += skipped
            if self._twin and self._latest[1] and self._frames_held + 1 >= self.frame_skip:
                # What flickers would be lost in the skipped frames, so they are played again.
                self._twin.restoreState(self._latest[1])
                for _ in range(skipped):
                    self._twin.act(self._key)
                self._earlier_screen = self._kept(self._twin.getScreenRGB())
        self._latest = now, self._ale.cloneState() if self._twin else None
        return super().see(observation)

    def action(self, number: int) -> int:
        self._key = self._cartridge.survey.keys[number]
        return self._actions[number]
