"""When runs first had a mean score at a goal over 100 episodes in a row, and what their best models score."""

import argparse

import numpy as np

import arcade_dqn
from arcade_dqn.runs.curves import Curves, moving_mean
from arcade_dqn.runs.library import find_runs

IN_A_ROW = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", help="a run, or a sweep's folder")
    parser.add_argument("goal", type=float)
    options = parser.parse_args()
    for run in find_runs(options.runs):
        seconds, scores = Curves.of(run).scores("seconds")
        there = np.flatnonzero(moving_mean(scores, IN_A_ROW)[IN_A_ROW - 1 :] >= options.goal) + IN_A_ROW
        when = f"episode {there[0]}, {seconds[there[0] - 1]:.0f} s" if len(there) else "never"
        best = arcade_dqn.evaluate(run.path, IN_A_ROW).mean
        print(f"{run.name}: {when}; ended after {seconds[-1]:.0f} s; best model {best:+.2f}")


if __name__ == "__main__":
    main()
