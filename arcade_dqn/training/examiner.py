"""Evaluation games in the course of a run: its snapshots play with no random actions, a little at a time."""

import time
from collections.abc import Generator
from pathlib import Path

from arcade_dqn import seeds
from arcade_dqn.envs.game import Game
from arcade_dqn.play.evaluation import EvaluationGames
from arcade_dqn.runs.model_file import card_if_whole
from arcade_dqn.settings.run import Settings

# An emulator that has been idle is slow for its first steps, so it takes fewer and longer turns.
SHORTEST_TURN_SECONDS, SHORTEST_SLOW_TURN_SECONDS = 0.005, 0.06
FEWEST_STEPS_TO_CUT_OFF = 1000


class Examiner:
    """It keeps to its share of the time, so it passes over snapshots where games are long."""

    def __init__(self, settings: Settings, game: Game) -> None:
        self._settings, self._game, self._spent = settings, game, 0.0
        self._playing: Generator[None] | None = None
        self.waiting: Path | None = None  # the latest snapshot, until it is called
        self.games: EvaluationGames | None = None
        self.result: tuple[int, float] | None = None  # a snapshot's step and mean score, until it is reported

    def take_turn(self, seconds: float, longest_game: int) -> None:
        """`seconds` is how long this trainer has been at work."""
        allowed = self._settings.keeping.eval_share * seconds - self._spent
        shortest = SHORTEST_SLOW_TURN_SECONDS if self._game.is_slow else SHORTEST_TURN_SECONDS
        if allowed < shortest or not (self._playing or self.waiting):
            return
        began = time.monotonic()
        if self.waiting and not self._playing:
            self._playing, self.waiting = self._examine(self.waiting, longest_game), None
        for _ in self._playing or ():
            if time.monotonic() - began > min(allowed, 0.1):
                break
        else:
            self._playing = None
        self._spent += time.monotonic() - began

    def _examine(self, snapshot: Path, longest_game: int) -> Generator[None]:
        if not (card := card_if_whole(snapshot)):
            return
        rules, count = self._settings.rules, 1 if self._game.is_slow else min(4, self._settings.rules.games)
        # A greedy agent may walk in circles, and would keep all later snapshots waiting.
        limit = min(rules.max_episode_steps, max(FEWEST_STEPS_TO_CUT_OFF, 3 * longest_game))
        if self._game.is_slow:  # its games are longer than that, and half a game has no score
            limit = rules.max_episode_steps
        seed = seeds.CHECKUPS + self._settings.seed + card.training.step
        self.games = EvaluationGames([snapshot], count, self._game.evaluation_sticky, seed, count, limit, 0)
        with self.games.pool:
            yield from self.games.play()
        self.result = card.training.step, float(self.games.scores.mean())

    def close(self) -> None:
        if self._playing:
            self._playing.close()
