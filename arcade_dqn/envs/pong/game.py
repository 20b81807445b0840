"""Pong's description."""

from collections.abc import Mapping

import numpy as np

from arcade_dqn.envs.atari.env import AtariEnv
from arcade_dqn.envs.atari.game import AtariGame
from arcade_dqn.envs.game import Teachable
from arcade_dqn.envs.history import Chooser
from arcade_dqn.envs.live import LiveEnv
from arcade_dqn.envs.pong.cartridge import FRAMES_UNTIL_ASLEEP, POINTS_TO_WIN, PongEmulator
from arcade_dqn.envs.pong.league import LeagueEnv
from arcade_dqn.envs.pong.levels import LEVELS
from arcade_dqn.envs.pong.live import LivePong
from arcade_dqn.envs.pong.rallies import Restless
from arcade_dqn.envs.vector import Env, Outcome
from arcade_dqn.settings.environment import Rules, View

ID = "ALE/Pong-v5"
SCORE_ROWS = 22  # at the top of the screen


class ConsoleEnv(AtariEnv):
    """The stock game. Once its cartridge is asleep no score can change, so its time is up."""

    def step(self, action: int, opponent_action: int) -> Outcome:
        outcome = super().step(action, opponent_action)
        return (
            outcome._replace(over=True) if self.ale.getEpisodeFrameNumber() > FRAMES_UNTIL_ASLEEP else outcome
        )


class Pong(AtariGame):
    bundled_model = "champion"
    points_to_win = POINTS_TO_WIN
    levels, how_to_steer = LEVELS, LivePong.how_to_steer
    teachable = Teachable(
        "teach-pong", "Teach it to win, or start from the champion and teach it to keep the rally going."
    )

    def preset(self, chosen: Mapping[str, str]) -> str:
        return super().preset(chosen) if chosen.get("observation") == "ram" else "pong"

    def _env(self, rules: Rules, view: View, index: int, rng: np.random.Generator) -> Env:
        if (opponent := rules.opponent(index)) == "console":
            return ConsoleEnv(self.cartridge.start(), self._keys(view), rules, view, rng)
        return LeagueEnv(
            PongEmulator(self.cartridge.start()), rules, view, rng, scripted=opponent == "script"
        )

    def chooser(self, view: View) -> Chooser:
        """Only in a picture with lanes can it tell that the ball is gone, and the rally over."""
        return Restless() if view.lanes and view.observation == "pixels" else super().chooser(view)

    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv:
        return LivePong(self.cartridge, two_seats, points or POINTS_TO_WIN)

    def has_second_seat(self, view: View) -> bool:
        return view.observation == "pixels"

    def from_second_seat(self, frames: np.ndarray) -> np.ndarray:
        return frames[..., ::-1]  # in a mirror, so that one network can play either side

    def hides_score(self, view: View) -> bool:
        return view.observation == "pixels" and view.crop_top >= SCORE_ROWS
