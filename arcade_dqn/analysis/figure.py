"""The score figure of one run or several."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from arcade_dqn.analysis.curves import Axis, Curves
from arcade_dqn.errors import ArcadeError
from arcade_dqn.store.files import atomic_file

SUFFIXES = (".png", ".svg", ".pdf", ".jpg")


def draw_figure(runs: Sequence[Curves], axis: Axis = "steps") -> Figure:
    figure = Figure(figsize=(9, 5.5))
    figure.subplots_adjust(left=0.09, right=0.97, top=0.93, bottom=0.09, hspace=0.08)
    scores, shares = figure.subplots(2, sharex=True, height_ratios=[2.2, 1])
    alone = len(runs) == 1
    names = [curves.run.name for curves in runs]
    means = []
    for n, curves in enumerate(runs):
        colour = f"C{n}"
        (dots,) = scores.plot(
            *curves.scores(axis), ".", color=colour, alpha=0.3, markersize=4, rasterized=True
        )
        means += scores.plot(*curves.mean_scores(axis), color=colour, linewidth=2)
        shares.plot(*curves.epsilons(axis), ":", color=colour, label=None if n else "ε (random actions)")
        if len(curves.points_won(axis)[0]):
            shares.plot(*curves.points_won(axis), color=colour, label=None if n else "points won")
    if alone:
        scores.set_title(names[0], loc="left", parse_math=False)
        scores.legend([dots, *means], ["episode", f"mean of the last {runs[0].window}"], loc="upper left")
    else:
        labels = [str(c.run.path) if names.count(c.run.name) > 1 else c.run.name for c in runs]
        for text in scores.legend(means, labels, loc="upper left", fontsize="small").get_texts():
            text.set_parse_math(False)
    scores.set_ylabel("score")
    shares.set(xlabel=axis, ylim=(0, 1.03))
    shares.set_xlim(left=0)
    shares.xaxis.set_major_formatter(EngFormatter(sep=""))
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.legend(loc="upper center", ncols=2, frameon=False)
    for panel in (scores, shares):
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def save_figure(runs: Sequence[Curves], path: Path, axis: Axis = "steps") -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ArcadeError(f"Can't write a plot as '{path.name}'. End its name in {', '.join(SUFFIXES)}.")
    with atomic_file(path) as file:
        draw_figure(runs, axis).savefig(file, format=path.suffix[1:].lower(), dpi=110)
