"""The classic presets' scores beside the default's, in docs/images/classic.png.

Such runs take hours, so each preset's games are kept in benchmarks/curves, until a run replaces them.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from arcade_dqn.runs.curves import AXES, Curves, moving_mean
from arcade_dqn.runs.library import find_run

KEPT = Path(__file__).parent / "curves"
PRESETS = ("pong", "classic", "classic-2conv")
WINDOW = 10


def keep(source: str) -> None:
    run = find_run(source)
    if (preset := run.settings().preset) not in PRESETS:
        raise SystemExit(f"{source} is a run of {preset}, and the figure shows {', '.join(PRESETS)}.")
    curves = Curves.of(run)
    games = np.column_stack([*(curves.scores(axis)[0] for axis in AXES), curves.scores("steps")[1]])
    np.savetxt(KEPT / f"{preset}.csv", games, "%.0f", ",", header=",".join([*AXES, "score"]), comments="")


def figure() -> Figure:
    drawing = Figure(figsize=(10, 4), layout="constrained")
    panels = drawing.subplots(1, 3, sharey=True)
    for n, preset in enumerate(PRESETS):
        episodes, steps, seconds, scores = np.loadtxt(KEPT / f"{preset}.csv", delimiter=",", skiprows=1).T
        for panel, along in zip(panels, (episodes, steps / 1000, seconds / 60), strict=True):
            panel.plot(along, scores, ".", color=f"C{n}", alpha=0.25, markersize=4)
            panel.plot(along, moving_mean(scores, WINDOW), color=f"C{n}", linewidth=2, label=preset)
    for panel, label in zip(panels, ("games", "thousands of steps", "minutes"), strict=True):
        panel.set(xlabel=label, xlim=(0, None), ylim=(-22, 22))
        panel.grid(alpha=0.25)
    panels[0].set_ylabel(f"score in training, and the mean of the last {WINDOW}")
    panels[1].legend(loc="upper left")
    return drawing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="runs whose games replace those kept for their presets")
    for source in parser.parse_args().runs:
        keep(source)
    figure().savefig(Path(__file__).parents[1] / "docs/images/classic.png", dpi=110)


if __name__ == "__main__":
    main()
