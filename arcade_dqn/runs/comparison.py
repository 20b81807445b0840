"""Runs side by side: seeds of one setting become a mean and a band."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.runs.curves import Axis, Curves

# Runs that differ only in these are the same experiment.
INCIDENTAL = {"seed", "workers", "checkpoint_seconds", "tensorboard", "snapshots"}
POINTS = 300


class Band(NamedTuple):
    along: np.ndarray
    mean: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray


class Experiment(NamedTuple):
    runs: list[Curves]
    differences: dict[str, str]  # its value of each setting on which the experiments differ

    @property
    def label(self) -> str:
        if len(self.runs) == 1:
            return self.runs[0].run.name
        shown = (
            self.differences if len(self.differences) <= 2 else {"preset": self.differences.get("preset", "")}
        )
        name = (
            ", ".join(f"{setting} {value}" for setting, value in shown.items() if value)
            or self.runs[0].run.name
        )
        return f"{name} ({len(self.runs)} seeds)"

    def band(self, axis: Axis) -> Band:
        """The runs' moving means, over the stretch that all of them cover."""
        curves = [curve for run in self.runs if len((curve := run.mean_scores(axis))[0])]
        if not curves:
            return Band(*np.empty((4, 0)))
        start, end = max(along[0] for along, _ in curves), min(along[-1] for along, _ in curves)
        along = np.linspace(start, end, POINTS if end >= start else 0)
        scores = np.array([np.interp(along, *curve) for curve in curves])
        return Band(along, scores.mean(0), scores.min(0), scores.max(0))


def _as_text(value: Any) -> str:
    return (",".join(map(str, value)) or "none") if isinstance(value, tuple) else str(value)


def experiments(runs: Sequence[Curves]) -> list[Experiment]:
    groups: dict[tuple, list[Curves]] = {}
    for curves in runs:
        groups.setdefault(
            tuple(pair for pair in curves.run.settings().flat().items() if pair[0] not in INCIDENTAL), []
        ).append(curves)
    shared = set.intersection(*map(set, groups))
    return [
        Experiment(
            members, {name: _as_text(value) for name, value in settings if (name, value) not in shared}
        )
        for settings, members in groups.items()
    ]
