"""A run from start to end: the loop, and the bookkeeping that turns it into a run folder."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from arcade_dqn.analysis.curves import Curves
from arcade_dqn.config import schedules
from arcade_dqn.envs.catalog import rom_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.launch.origins import without_paths
from arcade_dqn.store import metrics
from arcade_dqn.store.files import write_atomically
from arcade_dqn.store.metrics import Episode, Line, Status
from arcade_dqn.store.model_file import Training
from arcade_dqn.store.run_folder import RunFolder
from arcade_dqn.training.loop import Loop
from arcade_dqn.training.scoreboard import Scoreboard
from arcade_dqn.training.snapshots import Snapshots
from arcade_dqn.training.teaching import Teaching

STATUS_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 1800  # for a person's first choices
Listener = Callable[[list[Line]], None]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Trainer:
    def __init__(self, run: RunFolder, loop: Loop, snapshots: Snapshots, started: float) -> None:
        self.run, self.loop, self.snapshots, self.settings = run, loop, snapshots, loop.settings
        self.scoreboard = Scoreboard(self.settings)
        self.teaching: Teaching | None = None
        self.listeners: list[Listener] = []
        self.stop_requested = False
        self.notice: str | None = None  # for the user, until it has been reported
        self._clock_zero = started
        self._explored = self._waited = self._status_due = 0.0
        self._turns_sticky = self.settings.late_sticky and rom_of(self.settings.env) is not None
        self._unwritten: list[Line] = []

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._clock_zero

    @property
    def progress(self) -> float:
        return schedules.progress(self.settings, self.loop.step, self.scoreboard.episodes, self.seconds)

    @property
    def epsilon(self) -> float:
        return schedules.epsilon(self.settings, self._explored, self.scoreboard.episodes)

    def tell(self, notice: str) -> None:
        """Here, and in a window that follows the run."""
        say(notice)
        self.notice = notice

    def begin(self) -> None:
        self.snapshots.restore(self.snapshots.state())
        write_atomically(self.run.metrics, b"")
        self.loop.begin()
        self._snapshot()

    def train(self) -> Status:
        """Learn until the budget is spent or a stop is asked for, then save."""
        self._first = self._previous = (self.loop.step, self.seconds, self.progress)
        self._report("running")
        checkpoint_due = self.seconds + self.settings.checkpoint_seconds
        marks_passed = int(self.progress * self.settings.snapshots)
        while (progress := self.progress) < 1 and not self.stop_requested:
            if (marks := int(progress * self.settings.snapshots)) > marks_passed:
                marks_passed = marks
                self._snapshot()
            if self.seconds >= checkpoint_due:
                checkpoint_due = self.seconds + self.settings.checkpoint_seconds
                self._checkpoint()
            if self._may_advance(progress):
                self._advance(progress)
            self._report_if_due()
        return self._finish()

    def _may_advance(self, progress: float) -> bool:
        """A taught run waits for its first choices, and its budget waits with it."""
        paused_at = self.seconds
        if not self.teaching or self.teaching.attend(progress):
            return True
        if self.teaching.waits_for_a_person:
            if not self._waited:
                say(f"Learning waits for the first choices. Make them with: arcade-dqn teach {self.run.path}")
            time.sleep(0.05)
            self._waited += self.seconds - paused_at
            self._clock_zero = time.monotonic() - paused_at
            self.stop_requested |= self._waited > LONGEST_WAIT_SECONDS
        return False

    def _advance(self, progress: float) -> None:
        # Never backward: a run that is given more budget must not start to explore again.
        spent = schedules.exploration_spent(self.settings, self.loop.step, progress, self.scoreboard.finds)
        self._explored = max(self._explored, spent)
        if self._turns_sticky and self.loop.step >= self.settings.late_steps:
            self._turns_sticky = False
            self.loop.pool.set_sticky(self.settings.sticky)
        steps = self.loop.advance(self.epsilon, schedules.learning_rate(self.settings, progress))
        if self.teaching:
            self.teaching.cutter.note(steps)
        for number, score, length in self.scoreboard.record(steps):
            if number <= (self.settings.episodes or math.inf):
                now: dict[str, Any] = {
                    "step": self.loop.step,
                    "seconds": round(self.seconds, 2),
                    "epsilon": round(self.epsilon, 4),
                }
                self._unwritten.append(Episode(episode=number, score=score, length=length, **now))
        self.scoreboard.episodes = min(
            self.scoreboard.episodes, self.settings.episodes or self.scoreboard.episodes
        )
        if (
            self.settings.best_by == "episode"
            and steps.over.any()
            and self.snapshots.is_record(self.scoreboard.form)
        ):
            self.snapshots.save_best(*self._model(), self.scoreboard.form)

    def _finish(self) -> Status:
        from arcade_dqn.analysis.figure import save_figure

        self._snapshot()
        self._checkpoint()
        if not self.stop_requested:
            before = self.snapshots.state()
            for _ in self.snapshots.choose_best():
                self._report_if_due()
                if self.stop_requested:
                    break
            if self.snapshots.state() != before:
                self._checkpoint()
        save_figure([Curves.of(self.run)], self.run.plot)
        self.run.checkpoints.tidy()
        self.run.stop_request.unlink(missing_ok=True)
        return self._report("stopped" if self.stop_requested else "finished")

    def _report_if_due(self) -> None:
        if time.monotonic() >= self._status_due:
            self._report("running")
            self.stop_requested |= self.run.stop_request.exists()

    def _report(self, state: Literal["running", "finished", "stopped"]) -> Status:
        step, seconds, progress = now = (self.loop.step, self.seconds, self.progress)
        since = self._previous if state == "running" else self._first
        gained = progress - self._first[2]
        left = (1 - progress) * (seconds - self._first[1]) / gained if gained > 0 else math.inf
        if self.settings.minutes and not (self.settings.steps or self.settings.episodes):
            left = max(0.0, self.settings.minutes * 60 - seconds)
        status = Status(
            state=state,
            step=step,
            seconds=round(seconds, 2),
            episodes=self.scoreboard.episodes,
            progress=round(progress, 4),
            seconds_left=round(left, 1) if state == "running" and left < math.inf else None,
            steps_per_second=round((step - since[0]) / max(seconds - since[1], 1e-3)),
            epsilon=round(self.epsilon, 4),
            loss=round(self._loss(), 5),
            mean_score=self.scoreboard.mean_score,
            points_won=self.scoreboard.points_won,
            notice=self.notice,
        )
        self._previous, self.notice, self._status_due = now, None, time.monotonic() + STATUS_SECONDS
        lines, self._unwritten = [*self._unwritten, status], []
        metrics.append(self.run.metrics, lines)
        for listener in self.listeners:
            listener(lines)
        return status

    def _loss(self) -> float:
        loss = self.loop.learner.mean_loss
        if not math.isfinite(loss):
            raise ArcadeError("Learning diverged: the loss is no longer a number. Try a lower learning_rate.")
        return loss

    def _model(self) -> tuple[dict[str, np.ndarray], Training]:
        self._loss()  # a network that has diverged must not replace a sound one
        return self.loop.learner.weights(), Training(
            settings=without_paths(self.settings),
            step=self.loop.step,
            seconds=round(self.seconds, 2),
            score=self.scoreboard.mean_score,
            points_won=self.scoreboard.points_won,
        )

    def _snapshot(self) -> None:
        self.snapshots.save(*self._model(), self.scoreboard.form)

    def _checkpoint(self) -> None:
        self._report("running")
        model = self._model()
        state = {
            "settings": self.settings.model_dump(),
            "seconds": self.seconds,
            "explored": self._explored,
            "loop": self.loop.state(),
            "scoreboard": self.scoreboard.state(),
            "snapshots": self.snapshots.state(),
            "teaching": self.teaching and self.teaching.state(),
            # The curve so far travels with the checkpoint, so the two can never disagree.
            "metrics": np.fromfile(self.run.metrics, np.uint8),
        }
        self.run.checkpoints.save(self.loop.step, state)
        self.snapshots.save_last(*model)

    def restore(self, state: dict[str, Any]) -> None:
        self._clock_zero -= state["seconds"]
        self._explored = state["explored"]
        self.loop.restore(state["loop"])
        self.scoreboard.restore(state["scoreboard"])
        self.snapshots.restore(state["snapshots"])
        if self.teaching:
            self.teaching.restore(state["teaching"])
        write_atomically(self.run.metrics, state["metrics"].tobytes())
