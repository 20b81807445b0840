"""The score figure of one run or several."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import atomic_file
from arcade_dqn.runs.comparison import Experiment, experiments
from arcade_dqn.runs.curves import Axis, Curves
from arcade_dqn.runs.words import compact

SUFFIXES = (".png", ".svg", ".pdf", ".jpg")


def draw_figure(runs: Sequence[Curves], axis: Axis = "steps") -> Figure:
    figure = _one_run(runs[0], axis) if len(runs) == 1 else _comparison(experiments(runs), axis)
    figure.axes[0].set_ylabel("score")
    for panel in filter(lambda panel: panel.axison, figure.axes):
        panel.set_xlim(left=0)
        panel.xaxis.set_major_formatter(lambda value, _: compact(value))
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def _one_run(curves: Curves, axis: Axis) -> Figure:
    figure = Figure(figsize=(9, 5.5))
    figure.subplots_adjust(left=0.09, right=0.97, top=0.93, bottom=0.09, hspace=0.08)
    scores, shares = figure.subplots(2, sharex=True, height_ratios=[2.2, 1])
    scores.set_title(curves.run.name, loc="left", parse_math=False)
    scores.plot(*curves.scores(axis), ".", alpha=0.3, markersize=4, rasterized=True, label="episode")
    scores.plot(*curves.mean_scores(axis), linewidth=2, label=f"mean of the last {curves.window}")
    scores.legend(loc="upper left")
    shares.plot(*curves.epsilons(axis), ":", label="ε (random actions)")
    if len(curves.points_won(axis)[0]):
        shares.plot(*curves.points_won(axis), color="C2", label="points won")
    shares.set(xlabel=axis, ylim=(0, 1.03))
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.legend(loc="upper center", ncols=2, frameon=False)
    return figure


def _comparison(groups: Sequence[Experiment], axis: Axis) -> Figure:
    differing = list(groups[0].differences)
    heights = [4.5, 0.25 * (len(differing) + 1)]
    figure = Figure(figsize=(9, sum(heights) + 0.5), layout="constrained")
    scores, table = figure.subplots(2, height_ratios=heights)
    lines = []
    for group in groups:
        band = group.band(axis)
        lines += scores.plot(band.along, band.mean, linewidth=2)
        scores.fill_between(
            band.along, band.lowest, band.highest, color=lines[-1].get_color(), alpha=0.2, linewidth=0
        )
    scores.set_xlabel(axis)
    scores.set_title("Moving mean of the score; a band is the range of the seeds", loc="left", fontsize=10)
    labels = [f"{number}: {group.label}" for number, group in enumerate(groups, 1)]
    for text in scores.legend(lines, labels, loc="best", fontsize="small").get_texts():
        text.set_parse_math(False)
    table.axis("off")
    if differing:
        cells = [[name, *(group.differences[name] for group in groups)] for name in differing]
        heading = ["what differs", *map(str, range(1, len(groups) + 1))]
        table.table(cells, colLabels=heading, loc="center", cellLoc="left", colLoc="left", edges="horizontal")
    return figure


def save_figure(runs: Sequence[Curves], path: Path, axis: Axis = "steps") -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ArcadeError(f"Can't write a plot as '{path.name}'. End its name in {', '.join(SUFFIXES)}.")
    with atomic_file(path) as file:
        draw_figure(runs, axis).savefig(file, format=path.suffix[1:].lower(), dpi=110)
