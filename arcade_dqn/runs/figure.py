"""The figure of one run or several."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import atomic_file
from arcade_dqn.runs.comparison import Experiment, experiments
from arcade_dqn.runs.curves import TITLES, Axis, Curves, Measure, is_logarithmic
from arcade_dqn.runs.words import brief, compact

SUFFIXES = (".png", ".svg", ".pdf", ".jpg")
COLOURS = [f"C{n}" for n in (0, 1, 2, 3, 4, 5, 6, 8, 9)] + ["black"]  # C7 is grey, which the rest are
GREY = "0.8"
MOST_ROWS, ROW_INCHES, ROW_LETTERS = 100, 0.18, 105


def draw_figure(
    runs: Sequence[Curves], axis: Axis = "steps", measure: Measure = "score", window: int = 0
) -> Figure:
    figure = (
        _one_run(runs[0], axis, measure, window)
        if len(runs) == 1
        else _comparison(runs, axis, measure, window)
    )
    figure.axes[0].set_ylabel(TITLES[measure])
    if is_logarithmic(measure, np.concatenate([run.measured(measure, axis)[1] for run in runs])):
        figure.axes[0].set_yscale("log")
    for panel in filter(lambda panel: panel.axison, figure.axes):
        panel.set_xlim(left=0)
        panel.xaxis.set_major_formatter(lambda value, _: compact(value))
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def _one_run(curves: Curves, axis: Axis, measure: Measure, window: int) -> Figure:
    figure = Figure(figsize=(9, 5.5))
    figure.subplots_adjust(left=0.09, right=0.97, top=0.93, bottom=0.09, hspace=0.08)
    scores, shares = figure.subplots(2, sharex=True, height_ratios=[2.2, 1])
    scores.set_title(curves.run.name, loc="left", parse_math=False)
    if measure == "score":
        scores.plot(*curves.scores(axis), ".", alpha=0.3, markersize=4, rasterized=True, label="episode")
    label = f"mean of the last {window or curves.window}" if measure == "score" else TITLES[measure]
    scores.plot(
        *curves.smoothed(measure, axis, window), "o-" if measure == "eval" else "-", linewidth=2, label=label
    )
    if measure == "score" and len((evaluated := curves.measured("eval", axis))[0]):
        scores.plot(*evaluated, "D", color="C3", markersize=4, label="evaluation games")
    if measure == "q":
        scores.plot(*curves.smoothed("return", axis, window), "--", label="the return that really followed")
    scores.legend(loc="upper left")
    shares.plot(*curves.measured("epsilon", axis), ":", label="ε (random actions)")
    if len((won := curves.measured("points_won", axis))[0]):
        shares.plot(*won, color="C2", label="points won")
    shares.set(xlabel=axis, ylim=(0, 1.03))
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.legend(loc="upper center", ncols=2, frameon=False)
    return figure


def _comparison(runs: Sequence[Curves], axis: Axis, measure: Measure, window: int) -> Figure:
    groups = experiments(runs, len(COLOURS))
    colours = [*COLOURS, *[GREY] * len(groups)]
    rows = [_row(group, max(1, MOST_ROWS // 3 // len(groups))) for group in groups[:MOST_ROWS]]
    heights = [4.5, ROW_INCHES * (sum(map(len, rows)) + 2)]
    figure = Figure(figsize=(9, sum(heights) + 0.7), layout="constrained")
    scores, table = figure.subplots(2, height_ratios=heights)
    for n, group in enumerate(groups):
        band, colour = group.band(axis, measure, window), colours[n]
        if colour == GREY:
            scores.plot(band.along, band.mean, color=GREY, linewidth=0.7, zorder=1)
            continue
        # The first is wider, so that it shows under an equal run.
        scores.plot(band.along, band.mean, color=colour, linewidth=1.6 if n else 2.8)
        scores.plot(band.along[-1:], band.mean[-1:], "o", color=colour, markersize=4)
        scores.fill_between(band.along, band.lowest, band.highest, color=colour, alpha=0.15, linewidth=0)
        if measure == "q":
            scores.plot(*group.band(axis, "return", window)[:2], "--", color=colour, linewidth=1.2)
    title = {
        "score": "Moving mean of the score",
        "q": "Q-value, and dashed the return that really followed",
    }.get(measure, TITLES[measure].capitalize())
    title += "; a band is the range of the seeds" * any(len(group.runs) > 1 for group in groups)
    title += f"; the best {len(COLOURS)} of {len(groups)} are in colour" * (len(groups) > len(COLOURS))
    scores.set_title(title, loc="left", fontsize=10)
    scores.set_xlabel(axis)
    _draw_table(table, f"final {measure}", [group.final(measure, window) for group in groups], rows, colours)
    return figure


def _row(group: Experiment, most_lines: int) -> list[str]:
    """Its label, and below that the differences that the label leaves out."""
    differences = (f"{name} {value}" for name, value in group.differences.items() if value != "-")
    rest = ", ".join(each.replace(" ", "=", 1) for each in differences if each not in group.label)
    lines = textwrap.wrap(rest, ROW_LETTERS, max_lines=most_lines, placeholder=" ...")
    return textwrap.wrap(group.label, ROW_LETTERS) + [f"    {line}" for line in lines]


def _draw_table(
    table: Axes, heading: str, finals: list[float | None], rows: list[list[str]], colours: list[str]
) -> None:
    """It is the legend too."""
    table.axis("off")
    table.set(xlim=(0, 1), ylim=(sum(map(len, rows)) + 1.5, -0.5))

    def write(x: float, y: int, text: str, colour: str = "black", align: str = "left") -> None:
        table.text(x, y, text, color=colour, ha=align, va="center", fontsize=8.5, parse_math=False)

    write(0.11, 0, heading, "0.4", "right")
    y = 1
    for final, lines, colour in zip(finals, rows, colours, strict=False):
        table.plot([0, 0.03], [y, y], color=colour, linewidth=3)
        write(0.11, y, brief(final), align="right")
        for line in lines:
            write(0.13, y, line, "0.4" if line.startswith(" ") else "black")
            y += 1
    if len(finals) > len(rows):
        write(0.13, y, f"and {len(finals) - len(rows):,} more", "0.4")


def save_figure(
    runs: Sequence[Curves], path: Path, axis: Axis = "steps", measure: Measure = "score", window: int = 0
) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise ArcadeError(f"Can't write a plot as '{path.name}'. End its name in {', '.join(SUFFIXES)}.")
    if measure != "score" and not any(len(run.measured(measure, axis)[0]) for run in runs):
        raise ArcadeError(
            f"No {TITLES[measure]} is recorded: the run is too short, or from an earlier version."
        )
    with atomic_file(path) as file:
        draw_figure(runs, axis, measure, window).savefig(file, format=path.suffix[1:].lower(), dpi=110)
