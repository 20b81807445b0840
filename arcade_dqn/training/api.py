"""`train`: sets a run up, guards it while it goes, and says how it ended."""

from __future__ import annotations

import errno
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from arcade_dqn.config.machine import usable_cores
from arcade_dqn.config.settings import Settings
from arcade_dqn.envs.catalog import rom_of, sight_of, spaces_of
from arcade_dqn.envs.pool import GamePool
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.launch.cores import share_cores
from arcade_dqn.launch.origins import FINDERS
from arcade_dqn.launch.request import Request, check_same_experiment, make_request
from arcade_dqn.store import metrics
from arcade_dqn.store.library import Source
from arcade_dqn.store.run_folder import RunFolder
from arcade_dqn.tabular.learner import TableLearner
from arcade_dqn.training.league import Rivals
from arcade_dqn.training.loop import Loop
from arcade_dqn.training.progress import progress_display
from arcade_dqn.training.snapshots import Snapshots
from arcade_dqn.training.teaching import Teaching
from arcade_dqn.training.tensorboard import require_tensorboard, tensorboard_log
from arcade_dqn.training.trainer import Trainer, say


def train(
    preset: str | None = None,
    *,
    config: Source | None = None,
    out: Source | None = None,
    resume: Source | None = None,
    live_plot: bool = False,
    **settings: Any,
) -> Path:
    """Train as `arcade-dqn train --headless` does, and return the run folder.

    Any setting can be given by name: `train(minutes=3, seed=1, out="runs/first")`. In a notebook,
    `live_plot=True` keeps a score plot up to date in the cell.
    """
    started = time.monotonic()
    request = make_request({"preset": preset} | settings, config, out, resume)
    if request.run and request.is_spent():
        say(
            f"{request.run.path} has used its budget. "
            "To go on, give a larger total by --minutes, --steps or --episodes."
        )
        return request.run.path
    if request.settings.tensorboard:
        require_tensorboard()
    with ExitStack() as stack:
        trainer = _set_up(request, started, stack)
        resumed = request.resumed and _resume(trainer)
        with _stopping_on_signals(trainer), _failure_noted(trainer.run):
            trainer.run.stop_request.unlink(missing_ok=True)
            trainer.run.write_settings(trainer.settings)
            if not resumed:
                _begin(trainer)
            if trainer.settings.tensorboard:
                trainer.listeners.append(stack.enter_context(tensorboard_log(trainer.run)))
            with progress_display(trainer.run, live_plot) as display:
                trainer.listeners.append(display)
                status = trainer.train()
    say(
        f"{status.state.capitalize()} after {status.step:,} steps and {status.seconds:.0f} s. "
        f"Saved in {trainer.run.path}"
    )
    return trainer.run.path


def _set_up(request: Request, started: float, stack: ExitStack) -> Trainer:
    settings = request.settings
    workers, threads = share_cores(settings, usable_cores())
    pool = stack.enter_context(GamePool(settings, settings, settings.seed, workers))
    spaces = spaces_of(settings.env, settings)
    learner: Learner | TableLearner
    if settings.learner == "dqn":
        # Torch takes seconds to load, and the workers start their emulators meanwhile.
        from arcade_dqn.deep.hardware import computing_with
        from arcade_dqn.deep.learner import Learner

        stack.enter_context(computing_with(threads))
        learner = Learner(settings, spaces)
    else:
        learner = TableLearner(settings, spaces)

    # Only now, with everything checked, is anything written.
    run = request.run or RunFolder.fresh(settings.preset)
    stack.enter_context(run.locked())
    if not request.resumed:
        run.check_is_free()
    say(f"Training {settings.env} ({settings.preset}) on {learner.hardware}, into {run.path}")
    if not rom_of(settings.env) and (unseen := sight_of(settings.env, settings).unseen):
        say(f"Of the game's observations, the agent doesn't see: {', '.join(map(str, unseen))}.")
    loop = Loop(settings, pool, learner, Rivals(settings, run))
    trainer = Trainer(run, loop, Snapshots(run, settings, spaces), started)
    if not isinstance(learner, TableLearner) and learner.reward_model:
        trainer.teaching = Teaching(loop, learner.reward_model, run.choices, trainer.tell)
    return trainer


def _begin(trainer: Trainer) -> None:
    settings, learner = trainer.settings, trainer.loop.learner
    if settings.start_from and not isinstance(learner, TableLearner):
        learner.start_from(Path(settings.start_from))
    if settings.choices_from and not trainer.run.choices.standing():
        trainer.run.choices.copy_from(RunFolder(Path(settings.choices_from)).choices)
    trainer.begin()


def _resume(trainer: Trainer) -> bool:
    """Returns False if the run died before its first checkpoint, and so must begin again."""
    run = trainer.run
    state, damaged = run.checkpoints.load()
    if state is None and run.last.exists():  # which is first written after a checkpoint
        raise ArcadeError(f"{run.path} has no checkpoint left, so it can't go on. Its models are untouched.")
    if state is None:
        return False
    # config.toml may have been edited. Where the run's origins lie differs from machine to machine.
    origins = trainer.settings.model_dump(include=set(FINDERS))
    check_same_experiment(run, Settings(**state["settings"] | origins), trainer.settings)
    for path in damaged:
        trainer.tell(f"The checkpoint {path.name} is damaged, so the run goes on from the one before it.")
    trainer.restore(state)
    say(f"Resumed at step {trainer.loop.step:,}.")
    return True


@contextmanager
def _stopping_on_signals(trainer: Trainer) -> Iterator[None]:
    """Ctrl-C, SIGTERM and a closed terminal end the run between two steps, so that it saves whole."""

    def stop(*_: object) -> None:
        trainer.stop_requested = True

    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    ignores_hang_up = [
        n for n in numbers if n.name == "SIGHUP" and signal.getsignal(n) == signal.SIG_IGN
    ]  # nohup
    before = {number: signal.signal(number, stop) for number in numbers if number not in ignores_hang_up}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _failure_noted(run: RunFolder) -> Iterator[None]:
    """Leaves the cause of a failure in the run folder, where the window finds it."""
    try:
        yield
    except Exception as error:
        cause = error
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause = ArcadeError(
                f"The disk is full, so the run has stopped. Its earlier checkpoint is whole: "
                f"make room, then go on with --resume {run.path}"
            )
        with suppress(OSError):
            last = run.status() or metrics.Status(state="failed")
            metrics.append(
                run.metrics, [last.model_copy(update={"state": "failed", "error": explain(cause)})]
            )
        if cause is error:
            raise
        raise cause from None
