"""Runs side by side: the seeds of a sweep become a mean and a band."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.runs.curves import Axis, Curves, Measure
from arcade_dqn.runs.words import distinct_names
from arcade_dqn.settings.resolve import MAKES_WAY
from arcade_dqn.settings.run import without_folders

# Runs that differ only in these are the same experiment.
INCIDENTAL = {"seed", "workers", "checkpoint_seconds", "tensorboard", "snapshots", "eval_share"}
POINTS = 300
SEED = re.compile(r"(^|_)seed=\d+$")  # how the name of a sweep's run ends
MOST_SETTINGS_IN_A_LABEL = 3


class Band(NamedTuple):
    along: np.ndarray
    mean: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray


class Experiment(NamedTuple):
    label: str
    runs: list[Curves]
    differences: dict[str, str]  # its value of each setting on which the experiments differ

    def final(self, measure: Measure = "score", window: int = 0) -> float | None:
        """Where the curve ends, averaged over the seeds."""
        ends = [values[-1] for run in self.runs if len(values := run.smoothed(measure, "steps", window)[1])]
        return float(np.mean(ends)) if ends else None

    def band(self, axis: Axis, measure: Measure = "score", window: int = 0) -> Band:
        """The runs' moving means, over the stretch that all of them cover."""
        curves = [curve for run in self.runs if len((curve := run.smoothed(measure, axis, window))[0])]
        if not curves:
            return Band(*np.empty((4, 0)))
        start, end = max(along[0] for along, _ in curves), min(along[-1] for along, _ in curves)
        along = np.linspace(start, end, POINTS if end >= start else 0)
        scores = np.array([np.interp(along, *curve) for curve in curves])
        return Band(along, scores.mean(0), scores.min(0), scores.max(0))


def _as_text(value: Any) -> str:
    return (",".join(map(str, value)) or "none") if isinstance(value, tuple) else str(value) or "none"


def _label(runs: list[Curves], differences: dict[str, str]) -> str:
    first, seeds = runs[0].run, f" ({len(runs)} seeds)" if len(runs) > 1 else ""
    is_single = not (seeds or SEED.search(first.name))
    if 0 < len(differences) <= MOST_SETTINGS_IN_A_LABEL:
        said = ", ".join(f"{name} {value}" for name, value in differences.items())
        return said + (f" ({first.name})" if is_single else seeds)
    if is_single:
        return first.name
    if not SEED.search(first.name):
        return f"{first.name} and {len(runs) - 1} like it"
    return (SEED.sub("", first.name) or first.path.absolute().parent.name) + seeds


def _follows(name: str, cause: str, settings: Mapping[Curves, Mapping[str, Any]]) -> bool:
    """Whether a setting differs only because it made way for another that does."""
    made_way = MAKES_WAY.get(cause, {})
    is_mutual = cause in MAKES_WAY.get(name, {})
    return (
        name in made_way
        and not is_mutual
        and len({each.get(name) for each in settings.values()} - {made_way[name]}) == 1
    )


def experiments(runs: Sequence[Curves], colours: int = 10) -> list[Experiment]:
    """With more than there are colours, all runs of one setting are merged, and the best come first."""
    settings = {curves: without_folders(curves.run.settings().flat()) for curves in runs}
    names = dict.fromkeys(name for flat in settings.values() for name in flat if name not in INCIDENTAL)
    values = {curves: {name: _as_text(settings[curves].get(name, "-")) for name in names} for curves in runs}
    differing = [name for name in names if len({each[name] for each in values.values()}) > 1]
    differing = [
        name for name in differing if not any(_follows(name, cause, settings) for cause in differing)
    ]

    def grouped(merge_all: bool) -> list[list[Curves]]:
        groups: dict[tuple, list[Curves]] = {}
        for curves in runs:
            origin = curves.run.path.parent if SEED.search(curves.run.name) else curves.run.path
            groups.setdefault((merge_all or origin, *values[curves].values()), []).append(curves)
        return list(groups.values())

    if len(groups := grouped(merge_all=False)) > colours:
        groups = grouped(merge_all=True)
    differences = [{name: values[group[0]][name] for name in differing} for group in groups]
    places = [group[0].run.path for group in groups]
    labels = distinct_names(list(zip(map(_label, groups, differences), places, strict=True)))
    found = list(map(Experiment, labels, groups, differences))
    if len(found) > colours:
        found.sort(key=lambda each: np.inf if (score := each.final()) is None else -score)
    return found
