"""A round robin of the levels, with ratings on the Elo scale fitted to the points that they win."""

import argparse
import itertools
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import arcade_dqn
from arcade_dqn.agents.agent import playable
from arcade_dqn.envs.live import Level
from arcade_dqn.play.match import Match, Seat
from arcade_dqn.play.ratings import Bout, rate
from arcade_dqn.runs.library import find_model


def play(model: str, errors: tuple[float, float], points: int) -> tuple[float, float]:
    """The points of each, who change sides half way."""
    agent = arcade_dqn.load_agent(model)
    totals = [0.0, 0.0]
    for right, left in ((0, 1), (1, 0)):
        match = Match(
            agent.game,
            Seat("", agent, level=Level("", "", errors[right])),
            Seat("", agent, level=Level("", "", errors[left])),
            seed=right,
        )
        match.can_rewind = False
        while (needed := points // 2 * (right + 1) - sum(totals)) > 0:
            match.restart()
            while not match.now.over and match.now.left + match.now.right < needed:
                match.advance({})
            totals[right] += match.now.right
            totals[left] += match.now.left
    return totals[0], totals[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="champion")
    parser.add_argument("--points", type=int, default=100, help="for each pair")
    parser.add_argument("--errors", type=float, nargs="+", help="default: those of its game's levels")
    options = parser.parse_args()
    errors = options.errors or [level.error for level in playable(find_model(options.model))[1].levels]
    wins = np.zeros((len(errors), len(errors)))
    with ProcessPoolExecutor() as processes:
        pairs = list(itertools.combinations(range(len(errors)), 2))[::-1]  # the longest first
        games = [
            processes.submit(play, options.model, (errors[a], errors[b]), options.points) for a, b in pairs
        ]
        for (a, b), game in zip(pairs, games, strict=True):
            wins[a, b], wins[b, a] = game.result()
    ratings = rate(len(errors), [Bout(a, b, wins[a, b], wins[b, a]) for a, b in pairs]).rating
    for error, row, rating in zip(errors, wins, ratings - ratings[0], strict=True):
        print(f"error {error:4g}  points won {row.astype(int)}  rating {rating:5.0f}")


if __name__ == "__main__":
    main()
