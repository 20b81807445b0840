"""A picture of a game, from the game itself. Those of the games that come with us are kept in assets/."""

from contextlib import closing

import numpy as np

from arcade_dqn.envs.live import Decision
from arcade_dqn.envs.registry import game_of
from arcade_dqn.settings.environment import GameId

SECONDS, FRAMES_A_MOVE = 7, 8


class Photographer:
    """It works in a worker, since a user's game may be slow to import."""

    def take(self, game_id: GameId) -> np.ndarray:
        """Some seconds into random play, or just before its end."""
        game = game_of(game_id)
        with closing(game.live()) as live:
            live.reset(np.random.default_rng(0))
            (actions := game.action_space()).seed(0)
            screens = [live.render(None)] * 2
            for frame in range(round(SECONDS * live.frames_a_second)):
                if frame % FRAMES_A_MOVE == 0:
                    move = Decision(actions.sample())
                if live.step({"right": move}).over:
                    break
                screens = [screens[1], live.render(None)]
        return np.maximum(*screens) if game.has_a_joystick else screens[1]  # Atari games flicker

    def close(self) -> None:
        pass
