"""Scores an Atari model as `eval` does, and writes that on its card, for the window and `games` to show."""

import argparse

from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.runs.library import find_model
from arcade_dqn.runs.model_file import read_card, write_model


def write_score(model: str, score: float) -> None:
    card = read_card(path := find_model(model))
    card.scores = {"sticky": round(score, 2)}
    write_model(path, card, load_file(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0, help="another, if games helped to choose the model")
    options = parser.parse_args()
    result = arcade_dqn.evaluate(options.model, options.games, seed=options.seed)
    print(f"mean {result.mean:+.2f}, from {min(result.scores):+.0f} to {max(result.scores):+.0f}")
    write_score(options.model, result.mean)


if __name__ == "__main__":
    main()
