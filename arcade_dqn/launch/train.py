"""`train`: puts a run's parts together, guards it while it goes, and says how it ended."""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from arcade_dqn.agents.protocols import Learner
from arcade_dqn.agents.tabular.learner import TableLearner
from arcade_dqn.agents.tabular.value_iteration import ValueIteration
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.registry import game_of
from arcade_dqn.errors import ArcadeError, explain, say
from arcade_dqn.launch.cores import share_cores
from arcade_dqn.launch.request import Request, fresh_run, in_use, make_request
from arcade_dqn.machine import usable_cores
from arcade_dqn.runs import metrics
from arcade_dqn.runs.library import Source
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.environment import View
from arcade_dqn.settings.learning import DQNSettings, PlanningSettings, TableSettings
from arcade_dqn.settings.run import Settings
from arcade_dqn.training import resuming
from arcade_dqn.training.progress import progress_display
from arcade_dqn.training.shaping import Shaping
from arcade_dqn.training.tensorboard import require_tensorboard, tensorboard_log
from arcade_dqn.training.trainer import Trainer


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
    `live_plot=True` keeps a score plot up to date in the cell. Ctrl-C saves the run, and is then raised.
    `env`, `network`, `loss` and `reward` may be a class or function of your own.
    """
    started = time.monotonic()
    return carry_out(make_request({"preset": preset} | settings, config, out, resume), started, live_plot)


def carry_out(
    request: Request, started: float, live_plot: bool = False, when_saved: Callable[[Path], object] = str
) -> Path:
    if request.run and request.is_spent():
        way_on = "To go on, give a larger total by --minutes, --steps or --episodes."
        say(f"{request.run.path} has used its budget, and is left as it is. {way_on}")
        when_saved(request.run.path)
        return request.run.path
    if request.settings.keeping.tensorboard:
        require_tensorboard()
    with ExitStack() as stack:
        trainer = _set_up(request, started, stack)
        run, keeping = trainer.run, trainer.settings.keeping
        state = (
            resuming.newest_state(run, keeping.checkpoint_seconds, trainer.tell) if request.resumed else None
        )
        run.stop_request.unlink(missing_ok=True)
        run.write_settings(in_use(trainer.settings))
        resuming.roll_back(run, state, trainer.tell)
        if state:
            trainer.restore(state)
            say(f"Resumed at step {trainer.loop.step:,}.")
        is_new, state = state is None, None  # which frees it
        guard = trainer.stopper.guarding(trainer.is_hanging, lambda: trainer.progress >= 1)
        with guard, _failure_noted(run), closing(trainer.checkups.examiner):
            if is_new:
                trainer.begin()
            if keeping.tensorboard:
                trainer.listeners.append(stack.enter_context(tensorboard_log(run)))
            with progress_display(run, live_plot) as display:
                trainer.listeners.append(display)
                status = trainer.train()
    say(
        f"{status.state.capitalize()} after {status.step:,} steps and {status.seconds:.0f} s. "
        f"Saved in {run.path}"
    )
    if status.diagnosis:
        say(status.diagnosis)
    if status.state == "finished" and status.step < getattr(trainer.loop.learner, "first_update_step", 0):
        say("It has learned nothing: the budget ended in the warm-up. Give more, or lower warmup_steps.")
    when_saved(run.path)
    trainer.stopper.pass_on()
    return run.path


def _set_up(request: Request, started: float, stack: ExitStack) -> Trainer:
    game, state = game_of(request.settings.game), request.run.checkpoints.glance() if request.run else None
    settings = request.settings.model_copy(update={"view": _view(request.settings, game, state)})
    workers, threads = share_cores(settings, game, usable_cores())
    pool = stack.enter_context(Pool(game, settings.rules, settings.view, settings.seed, workers))
    shaping = settings.learning.reward and Shaping(
        settings.learning.reward, game.spaces(settings.view).actions, game.has_numbered_states
    )
    learner = _make_learner(settings, game, threads, stack, is_begun=bool(state))

    # Only now, with everything checked, is anything written.
    run = request.run or fresh_run(settings)
    stack.enter_context(run.locked())
    if not request.resumed:
        run.check_is_free()
    say(f"Training {game.id} ({settings.preset}) on {learner.hardware}, into {run.path}")
    for remark in game.remarks(settings.view):
        say(remark)
    if settings.teacher.kind == "game":
        trainer = Trainer(run, settings, game, pool, learner, started)
        trainer.loop.shaping = shaping or None
        return trainer
    from arcade_dqn.teaching.trainer import TaughtTrainer

    return TaughtTrainer(run, settings, game, pool, learner, started)  # type: ignore[arg-type]


def _view(settings: Settings, game: Game, state: dict[str, Any] | None) -> View:
    """A network goes on with the scene that it has learned in."""
    if state:
        return settings.view.model_copy(update={"scene": state.get("scene", "")})
    if settings.start_from:
        return settings.view.model_copy(update={"scene": read_card(Path(settings.start_from)).view.scene})
    return game.scouted(settings.view)


def _make_learner(settings: Settings, game: Game, threads: int, stack: ExitStack, is_begun: bool) -> Learner:
    spaces = game.spaces(settings.view)
    match settings.learner:
        case TableSettings() as table:
            return TableLearner(table, settings.rules, spaces, settings.seed)
        case PlanningSettings() as planning:
            return ValueIteration(planning, game, spaces, settings.seed)
        case DQNSettings() as dqn:
            # Torch takes seconds to load, and the workers start their emulators meanwhile.
            from arcade_dqn.agents.dqn import hardware, policy
            from arcade_dqn.agents.dqn.learner import DQN
            from arcade_dqn.teaching.learner import TaughtDQN

            processor = hardware.choose_processor(settings.hardware)
            stack.enter_context(hardware.learning_on(processor.device, threads, settings.seed))
            kind = DQN if settings.teacher.kind == "game" else TaughtDQN
            learner = kind(dqn, settings.rules, settings.view, spaces, processor)
            if settings.start_from and not is_begun:
                model = Path(settings.start_from)
                learner.start_from(policy.weights_of(policy.load_network(model, read_card(model)).network))
            return learner


@contextmanager
def _failure_noted(run: RunFolder) -> Iterator[None]:
    """Leaves the cause of a failure in the run folder, where the window finds it."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        cause = error
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause = ArcadeError(
                f"The disk is full, so the run has stopped. Its earlier checkpoint is whole: "
                f"make room, then go on with --resume {run.path}"
            )
        said = (
            "It was ended before it could save." if isinstance(error, KeyboardInterrupt) else explain(cause)
        )
        with suppress(OSError):
            last = run.status() or metrics.Status(state="failed")
            metrics.append(run.metrics, [last.model_copy(update={"state": "failed", "error": said})])
        if cause is error:
            raise
        raise cause from None
