"""An Atari game as an agent plays it: a step holds one action for a few frames."""

from functools import lru_cache

import numpy as np
from ale_py import Action, ALEInterface, ALEState

from arcade_dqn.envs.atari.emulator import SCREEN_WIDTH
from arcade_dqn.envs.atari.fovea import Afterimage, Fovea
from arcade_dqn.envs.atari.scene import Scene
from arcade_dqn.envs.atari.still_fovea import StillFovea
from arcade_dqn.envs.shrinking import Shrinker
from arcade_dqn.envs.vector import Env, Outcome, State
from arcade_dqn.settings.environment import Rules, View


class WholeScreen:
    """From the grey screen, and the one before it against flicker, to the frame that a network sees."""

    in_colour = False

    def __init__(self, view: View) -> None:
        self._crop = slice(view.crop_top, view.crop_bottom)
        self._shrink = Shrinker(view, view.crop_bottom - view.crop_top, SCREEN_WIDTH)

    def __call__(
        self, screen: np.ndarray, earlier_screen: np.ndarray | None, _: object
    ) -> tuple[np.ndarray, None]:
        brighter = screen if earlier_screen is None else np.maximum(screen, earlier_screen)
        return self._shrink(brighter[self._crop]), None

    def spread(self, cells: np.ndarray, screen: np.ndarray) -> np.ndarray:
        values = np.zeros(screen.shape, np.float32)
        values[self._crop] = self._shrink.spread(cells)
        return values


@lru_cache(8)  # side-by-side games share one, which then stays in the processor's cache
def preprocessing(view: View) -> WholeScreen | Fovea:
    if not view.has_fovea:
        return WholeScreen(view)
    return (Fovea if view.motion else StillFovea)(view.fovea, Scene.from_text(view.scene))


class AtariEnv(Env):
    def __init__(
        self, ale: ALEInterface, keys: list[Action], rules: Rules, view: View, rng: np.random.Generator
    ) -> None:
        self.ale, self.keys, self.rules, self.view, self.rng = ale, keys, rules, view, rng
        self.sticky, self._held = rules.sticky, 0
        self._preprocess = preprocessing(view)
        self._afterimage: Afterimage | None = None
        self._get_screen = ale.getScreenRGB if self._preprocess.in_colour else ale.getScreenGrayscale

    def reset(self) -> Outcome:
        self._start()
        self._held, self._afterimage = 0, None
        for _ in range(self.rng.integers(1, self.rules.noops + 1) if self.rules.noops else 0):
            self._idle()
        return Outcome(self._frame(None))

    def step(self, action: int, opponent_action: int) -> Outcome:
        lives = self.ale.lives()
        reward, earlier_screen = 0.0, None
        for frame, chance in enumerate(self.rng.random(self.view.frame_skip).tolist(), 1):
            if chance >= self.sticky:
                self._held = action
            if self.view.max_pool and frame == self.view.frame_skip:
                earlier_screen = self._look()
            reward += self._play_frame(self._held, opponent_action)
        over = self.ale.game_over()
        terminal = (
            over
            or (self.rules.return_ends == "point" and reward != 0)
            or (self.rules.return_ends == "life" and self.ale.lives() < lives)
        )
        return Outcome(self._frame(earlier_screen), reward, terminal, over)

    def _start(self) -> None:
        self.ale.reset_game()

    def _idle(self) -> None:
        self.ale.act(Action.NOOP)

    def _play_frame(self, action: int, opponent_action: int) -> float:
        return self.ale.act(self.keys[action])

    def _frame(self, earlier_screen: np.ndarray | None) -> np.ndarray:
        if self.view.observation == "ram":
            return self.ale.getRAM()
        frame, self._afterimage = self._preprocess(self._look(), earlier_screen, self._afterimage)
        return frame

    def _look(self) -> np.ndarray:
        return self._get_screen()

    def state(self) -> State | None:
        emulator = np.frombuffer(self.ale.cloneState(include_rng=True).serialize(), np.uint8)
        rng = self.rng.bit_generator.state
        state = {"emulator": emulator, "held": self._held, "sticky": self.sticky, "rng": rng}
        return state | {"afterimage": list(self._afterimage)} if self._afterimage else state

    def restore(self, state: State) -> None:
        # An emulator that has played no frame since its reset goes on differently, in Q*bert and Tetris.
        self.ale.reset_game()
        self.ale.act(Action.NOOP)
        self.ale.restoreState(ALEState(state["emulator"].tobytes()))
        self._held, self.sticky, self.rng.bit_generator.state = state["held"], state["sticky"], state["rng"]
        kept = state.get("afterimage")
        self._afterimage = Afterimage(*map(np.asarray, kept)) if kept else None


class FilmedEnv(AtariEnv):
    screens: list[np.ndarray]

    def _play_frame(self, action: int, opponent_action: int) -> float:
        reward = super()._play_frame(action, opponent_action)
        self.screens.append(self.ale.getScreenRGB())
        return reward
