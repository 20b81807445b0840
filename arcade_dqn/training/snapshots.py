"""The models that a run saves along the way, and which of them is its best."""

import math
from collections.abc import Collection
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from arcade_dqn.agents.protocols import Weights
from arcade_dqn.files import write_atomically
from arcade_dqn.runs.model_file import ModelCard, card_if_whole, write_model
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.run import Keeping

CLEARLY = 3  # standard errors. The record is the luckiest of many tries, so two would be too few.


class Snapshots:
    def __init__(self, run: RunFolder, keeping: Keeping) -> None:
        self._run, self._keeping = run, keeping
        self._steps: list[int] = []
        self._best_step = 0
        self._record: float | None = None  # the highest mean of recent results so far

    def save(self, card: ModelCard, weights: Weights, results: Collection[float]) -> None:
        """A later model is the best, unless its training results are clearly worse than an earlier one's."""
        if (step := card.training.step) in self._steps:
            return
        write_model(self._run.snapshot(step), card, weights)
        self._steps.append(step)
        doubt = CLEARLY * pstdev(results) / math.sqrt(len(results)) if results else 0
        if self.is_record(results, doubt if self._keeping.best_by == "snapshot" else 0):
            self.crown(card, weights, results)

    def is_record(self, results: Collection[float], doubt: float = 0) -> bool:
        return self._record is None or (bool(results) and fmean(results) + doubt >= self._record)

    def crown(self, card: ModelCard, weights: Weights, results: Collection[float]) -> None:
        self._best_step = card.training.step
        if results and self.is_record(results):
            self._record = fmean(results)
        write_model(self._run.best, card, weights)

    def finalists(self) -> list[Path]:
        """The favourite first: the latest, or with `best_by = episode` the one that holds the record."""
        latest = [self._run.snapshot(step) for step in reversed(self._steps) if step != self._best_step]
        is_favourite = self._keeping.best_by == "episode" or self._best_step == self._steps[-1]
        latest.insert(0 if is_favourite else 1, self._run.best)
        return list(filter(card_if_whole, latest))[: self._keeping.finalists]

    def crown_finalist(self, winner: Path) -> None:
        write_atomically(self._run.best, winner.read_bytes())

    def state(self) -> dict[str, Any]:
        return {"steps": self._steps, "best_step": self._best_step, "record": self._record}

    def restore(self, state: dict[str, Any]) -> None:
        self._steps, self._best_step, self._record = state["steps"], state["best_step"], state["record"]
        if best := card_if_whole(self._run.best):  # it may have won the finals, after the checkpoint
            self._best_step = best.training.step
        elif whole := [s for s in (*self._steps, self._best_step) if card_if_whole(self._run.snapshot(s))]:
            self._best_step = whole[-1]
            self.crown_finalist(self._run.snapshot(self._best_step))
        else:
            self._record = None
