"""Going on with a run, whatever state its folder is in. No model and no curve is lost by it."""

import shutil
from collections.abc import Callable
from typing import Any

import numpy as np

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import move, unused_path, write_atomically
from arcade_dqn.runs import metrics
from arcade_dqn.runs.model_file import card_if_whole
from arcade_dqn.runs.run_folder import RunFolder

STARTING_SECONDS = 30


def newest_state(
    run: RunFolder, checkpoint_seconds: float, tell: Callable[[str], None]
) -> dict[str, Any] | None:
    """None if the run died before its first checkpoint, and so must begin again."""
    state, damaged = run.checkpoints.load()
    for path in damaged:
        tell(f"The checkpoint {path.name} is damaged, so the run goes on from the one before it.")
    if state is None and _has_had_a_checkpoint(run, checkpoint_seconds):
        raise ArcadeError(
            f"{run.path} has no checkpoint left, so it can't go on. Its models are untouched: "
            "give it to --start-from for a new run."
        )
    return state


def _has_had_a_checkpoint(run: RunFolder, checkpoint_seconds: float) -> bool:
    cards = [card for path in (run.best, *run.snapshots()) if (card := card_if_whole(path))]
    status = run.status() or metrics.Status(state="running")
    is_curve_cut = any(card.training.seconds > status.seconds + STARTING_SECONDS for card in cards)
    is_old = status.seconds > checkpoint_seconds + STARTING_SECONDS
    has_ended = status.state in ("finished", "stopped") or status.progress >= 1
    return run.last.exists() or has_ended or is_old or is_curve_cut


def roll_back(run: RunFolder, state: dict[str, Any] | None, tell: Callable[[str], None]) -> None:
    """What came after the checkpoint is a history that is now played anew. It is moved out of the way."""
    step, curve = (state["loop"]["step"], np.asarray(state["metrics"]).tobytes()) if state else (0, b"")
    aside = unused_path(run.path / "superseded", f"after-step-{step}")
    for path in (run.best, run.last, *run.snapshots()):
        card = card_if_whole(path)
        if card and card.training.step > step:
            aside.mkdir(parents=True, exist_ok=True)
            move(path, aside / path.name)
        elif card and not run.snapshot(card.training.step).exists():  # `best` or `last`, soon to be replaced
            write_atomically(run.snapshot(card.training.step), path.read_bytes())
    if (status := run.status()) and status.step > step:
        aside.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(run.metrics, aside / run.metrics.name)
    write_atomically(run.metrics, curve)
    if aside.exists():
        tell(f"What came after step {step:,} is played again. The earlier try is kept in {aside}.")
