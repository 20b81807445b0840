"""Evaluation games at the end of a run, which pick its best model from the late snapshots.

Training games can't: they hold random actions, and tell of weights that have since moved on.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from arcade_dqn import seeds
from arcade_dqn.envs.game import Game
from arcade_dqn.play.evaluation import EvaluationGames
from arcade_dqn.training.clock import FINALS_SHARE

GAMES_AT_ONCE = 8  # for each finalist
FEWEST_STEPS, MOST_STEPS = 5000, 50_000  # of all the finalists together
MOST_EPISODES = 4000


def steps_for_finals(game: Game, steps_trained: int) -> int:
    """Zero for a run so short that they could tell nothing."""
    steps = min(int((FINALS_SHARE if game.is_slow else 0.25) * steps_trained), MOST_STEPS)
    return steps if steps >= FEWEST_STEPS else 0


def clear_winner(scores: np.ndarray) -> int:
    """Rows are finalists, and columns their games. The first wins unless another is clearly ahead."""
    leads = scores - scores[0]
    return int((leads.mean(1) - leads.std(1, ddof=1) / np.sqrt(scores.shape[1])).argmax())


class Finals:
    def __init__(self, finalists: Sequence[Path], game: Game, seed: int) -> None:
        self._finalists = finalists
        self.games = EvaluationGames(
            finalists, MOST_EPISODES, game.evaluation_sticky, seed + seeds.FINALS, GAMES_AT_ONCE
        )

    def play(self, steps: int) -> Iterator[None]:
        rounds = steps // (GAMES_AT_ONCE * len(self._finalists))
        for _ in zip(range(rounds), self.games.play(), strict=False):
            yield

    def winner(self) -> Path:
        """By the whole rounds of games that all have finished, or else by how their first games stand."""
        rounds = int(self.games.finished.all(0).reshape(-1, GAMES_AT_ONCE).all(1).cumprod().sum())
        return self._finalists[clear_winner(self.games.scores[:, : max(rounds, 1) * GAMES_AT_ONCE])]
