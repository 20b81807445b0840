"""A run from start to end: the loop, and the bookkeeping that turns it into a run folder."""

import math
import time
from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from arcade_dqn.agents.protocols import Learner, Weights
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.vector import Steps
from arcade_dqn.errors import ArcadeError, GameError, say
from arcade_dqn.own_code import short
from arcade_dqn.runs import metrics
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.diagnosis import cause_of_divergence
from arcade_dqn.runs.metrics import Episode, Line, Listener, Status
from arcade_dqn.runs.model_file import ModelCard, Training, write_model
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.learning import DQNSettings
from arcade_dqn.settings.run import Settings, without_folders
from arcade_dqn.training.checkups import Checkups
from arcade_dqn.training.clock import Clock
from arcade_dqn.training.finals import Finals, steps_for_finals
from arcade_dqn.training.league import League
from arcade_dqn.training.loop import Loop
from arcade_dqn.training.rewards import Rewards
from arcade_dqn.training.schedules import Schedules
from arcade_dqn.training.scoreboard import Scoreboard
from arcade_dqn.training.snapshots import Snapshots
from arcade_dqn.training.stopping import Stopper

STATUS_SECONDS, SHORTEST_STATUS_SECONDS = 1.0, 0.1
STATUS_SHARE = 0.02  # of the budget, so that a short run has a curve too
TRAINING_TO_SAVING = 5  # however slow the disk, training gets this many times as long as checkpoints


class Trainer:
    def __init__(
        self, run: RunFolder, settings: Settings, game: Game, pool: Pool, learner: Learner, started: float
    ) -> None:
        self.run, self.settings, self.game, self.pool = run, settings, game, pool
        rules, view, keeping = settings.rules, settings.view, settings.keeping
        self._spaces = game.spaces(view)
        has_opponents = rules.opponent(0) == "snapshot"
        envs = League(pool, game, rules, view, run, settings.seed) if has_opponents else pool
        self.loop = Loop(envs, learner, settings.exploration, len(self._spaces.actions), settings.seed)  # type: ignore[arg-type]
        self.loop.rewards = Rewards(rules)
        self.clock = Clock(settings.budget, keeping.finalists > 1, started)
        self.schedules = Schedules(settings.learning, settings.exploration)
        self.scoreboard = Scoreboard(rules.games, keeping.mean_window, bool(game.points_to_win))
        self.snapshots, self.stopper = Snapshots(run, keeping), Stopper(run)
        self.checkups = Checkups(run, settings, game)
        self.listeners: list[Listener] = []
        self._notice: str | None = None  # for the user, until it has been reported
        self._seconds_before = self._reported_at = 0.0
        self._turns_sticky_at = (
            settings.learning.late_steps if rules.late_sticky and rules.sticky else math.inf
        )
        self._unwritten: list[Line] = []
        self._longest_game = 0

    @property
    def progress(self) -> float:
        return self.clock.progress(self.loop.step, self.scoreboard.episodes)

    @property
    def results(self) -> Collection[float]:
        """How well the agent has played lately. Whole games of rallies are too long to tell."""
        by_points = self.game.points_to_win and self.settings.keeping.best_by == "snapshot"
        return self.scoreboard.recent_points if by_points else self.scoreboard.recent_scores

    def is_hanging(self) -> bool:
        examined = self.checkups.examiner.games
        return self.pool.is_hanging() or bool(examined and examined.pool.is_hanging())

    def tell(self, notice: str) -> None:
        """Here, and in a window that follows the run."""
        say(notice)
        self._notice = notice

    def begin(self) -> None:
        self.loop.begin(self.settings.view)
        self._snapshot()

    def train(self) -> Status:
        """Learn until the budget is spent or a stop is asked for, then save."""
        self.clock.idle_seconds += self.clock.seconds - self._seconds_before
        self._first = self._previous = (self.loop.step, self.clock.seconds, self.progress)
        self._set_rates(self.progress)
        self.checkups.begin()
        self._report("running")
        keeping = self.settings.keeping
        checkpoint_due = self.clock.seconds + keeping.checkpoint_seconds
        marks_passed = int(self.progress * keeping.snapshots)
        try:
            while (progress := self.progress) < 1 and not self.stopper.requested:
                if (marks := int(progress * keeping.snapshots)) > marks_passed:
                    marks_passed = marks
                    self._snapshot()
                if self.clock.seconds >= checkpoint_due:
                    self._checkpoint()
                    saving = TRAINING_TO_SAVING * self.clock.checkpoint_seconds
                    checkpoint_due = self.clock.seconds + max(keeping.checkpoint_seconds, saving)
                self.advance(progress)
                self.checkups.examiner.take_turn(self.clock.seconds - self._first[1], self._longest_game)
                self._report_if_due(progress)
        except GameError as error:
            self._save()
            raise ArcadeError(
                f"{error} The run is saved up to there, at step {self.loop.step:,}."
            ) from error.__cause__
        self._save()
        self._hold_finals()
        self.run.stop_request.unlink(missing_ok=True)
        return self._report("stopped" if self.stopper.requested else "finished")

    def _set_rates(self, progress: float) -> None:
        board = self.scoreboard
        self._rates = self.schedules.at(progress, self.loop.step, board.episodes, board.surprises)

    def advance(self, progress: float) -> Steps | None:
        if self.loop.step >= self._turns_sticky_at:
            self._turns_sticky_at = math.inf
            self.pool.set_sticky(self.settings.rules.sticky)
        self._set_rates(progress)
        masks, steps = self.loop.history.masks, self.loop.advance(self._rates)
        self.checkups.returns.note(self.loop.learner.latest_q, masks, self.loop.experience, self._rates.gamma)
        finished = self.scoreboard.record(steps, self.settings.budget.episodes or math.inf)
        for number, score, length in finished:
            self._longest_game = max(self._longest_game, length)
            self._unwritten.append(Episode(episode=number, score=score, length=length, **self._now()))
        if finished and self.settings.keeping.best_by == "episode" and self.snapshots.is_record(self.results):
            self.snapshots.crown(*self._model(), self.results)
        return steps

    def _save(self) -> None:
        from arcade_dqn.runs.figure import save_figure

        self._set_rates(self.progress)
        self._snapshot()
        self._checkpoint()
        self.run.checkpoints.tidy()
        save_figure([Curves.of(self.run)], self.run.plot)

    def _hold_finals(self) -> None:
        finalists, steps = self.snapshots.finalists(), steps_for_finals(self.game, self.loop.step)
        has_time = not self.stopper.requested and self.clock.seconds < self.clock.finals_end
        if len(finalists) < 2 or not (steps and has_time):
            return
        finals = Finals(finalists, self.game, self.settings.seed)
        with finals.games.pool as self.pool:
            for _ in finals.play(steps):
                self._report_if_due()
                if self.stopper.requested:
                    return
                if self.clock.seconds > self.clock.finals_end:
                    break
        self.snapshots.crown_finalist(finals.winner())

    def _now(self) -> dict[str, Any]:
        seconds, epsilon = round(self.clock.seconds, 2), round(self._rates.epsilon, 4)
        return {"step": self.loop.step, "seconds": seconds, "epsilon": epsilon}

    def _report_if_due(self, progress: float = 0) -> None:
        is_far_on = progress >= self._previous[2] + STATUS_SHARE
        wait = SHORTEST_STATUS_SECONDS if is_far_on else STATUS_SECONDS
        if time.monotonic() >= self._reported_at + wait or self.checkups.examiner.result:
            self._report("running")
            self.stopper.look()

    def _report(self, state: Literal["running", "finished", "stopped"]) -> Status:
        step, seconds, progress = now = (self.loop.step, self.clock.seconds, self.progress)
        since, gained = self._previous if state == "running" else self._first, progress - self._first[2]
        left = (1 - progress) * (seconds - self._first[1]) / gained if gained > 0 else math.inf
        if not (self.settings.budget.steps or self.settings.budget.episodes):
            left = max(0.0, self.clock.end - seconds)
        status = Status(
            state=state,
            episodes=self.scoreboard.episodes,
            progress=round(progress, 4),
            seconds_left=round(left, 1) if state == "running" and left < math.inf else None,
            steps_per_second=round((step - since[0]) / max(seconds - since[1], 1e-3)),
            loss=float(f"{self._loss():.5g}"),
            mean_score=self.scoreboard.mean_score,
            points_won=self.scoreboard.points_won,
            notice=self._notice,
            **self._now(),
            **self.checkups.figures(),
        )
        self._previous, self._notice, self._reported_at = now, None, time.monotonic()
        lines, self._unwritten = [*self._unwritten, status], []
        status.diagnosis = self.checkups.diagnosis(lines, status)
        metrics.append(self.run.metrics, lines)
        for listener in self.listeners:
            listener(lines)
        return status

    def _loss(self) -> float:
        if not math.isfinite(loss := self.loop.learner.mean_loss):
            raise ArcadeError(
                f"Learning diverged: the loss is no longer a number. {cause_of_divergence(self.settings)}"
            )
        return loss

    def _model(self) -> tuple[ModelCard, Weights]:
        self._loss()  # a network that has diverged must not replace a sound one
        settings, board = self.settings, self.scoreboard
        now: dict[str, Any] = {"step": self.loop.step, "seconds": round(self.clock.seconds, 2)}
        now |= {"score": board.mean_score, "points_won": board.points_won}
        dqn = settings.learner if isinstance(settings.learner, DQNSettings) else None
        card = ModelCard(
            game=settings.game,
            view=settings.view,
            network=dqn.network.model_copy(update={"network": short(dqn.network.network)}) if dqn else None,
            bins=dqn.bins if dqn else None,
            training=Training(settings=without_folders(settings.flat()), **now),
            **self._spaces._asdict(),
        )
        return card, self.loop.learner.weights(self.loop.history)

    def _snapshot(self) -> None:
        self.snapshots.save(*self._model(), self.results)
        if self.loop.step or not self.game.is_slow:  # few long games fit, so none goes to the untrained
            self.checkups.examiner.waiting = self.run.snapshot(self.loop.step)

    def _checkpoint(self) -> None:
        self._report("running")
        began, model = self.clock.seconds, self._model()
        self.run.checkpoints.save(self.loop.step, self.state())
        write_model(self.run.last, *model)
        self.clock.checkpoint_seconds = self.clock.seconds - began

    def state(self) -> dict[str, Any]:
        return {
            "settings": self.settings.flat(),
            "scene": self.settings.view.scene,
            "seconds": self.clock.seconds,
            "idle_seconds": self.clock.idle_seconds,
            "explored": self.schedules.explored,
            "loop": self.loop.state(),
            "scoreboard": self.scoreboard.state(),
            "snapshots": self.snapshots.state(),
            # The curve so far travels with the checkpoint, so the two can never disagree.
            "metrics": np.fromfile(self.run.metrics, np.uint8),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.clock.move(state["seconds"])
        self._seconds_before, self.clock.idle_seconds = state["seconds"], state["idle_seconds"]
        self.schedules.explored = state["explored"]
        self.loop.restore(state["loop"])
        self.scoreboard.restore(state["scoreboard"])
        self.snapshots.restore(state["snapshots"])
