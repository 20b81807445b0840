"""A run as the window knows it: from its folder, and from its process if the window started that."""

from pathlib import Path

from arcade_dqn.app.window import Window
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.registry import game_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.machine import is_alive
from arcade_dqn.runs import library
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import clock


class FollowedRun:
    def __init__(self, window: Window, run: RunFolder) -> None:
        self.run, self.job = run, next((job for job in window.jobs if job.run == run), None)
        self.settings = self.job.settings if self.job else run.settings()
        self.has_begun = self._is_listed = False
        try:
            self.points_to_win, self.reference_scores = self.game.points_to_win, self.game.reference_scores
            self.takes_a_person = self.game.takes_a_person(self.settings.view)
        except ArcadeError:  # its curve can be followed even if its game is not installed
            self.points_to_win, self.reference_scores, self.takes_a_person = 0, {}, False
        self.poll()

    @property
    def game(self) -> Game:
        return game_of(self.settings.game)

    def poll(self) -> None:
        status = self.status = self.run.status()
        is_live = status is not None and status.is_live()
        self.going = is_live or bool(self.job and self.job.running)
        # Until a resumed trainer reports, the last status is that of the one before it.
        self.has_begun |= is_live or bool(
            status and not status.elsewhere and is_alive(status.pid, status.time)
        )
        self.is_finished = status is not None and status.state == "finished"
        is_ending = self.has_begun and not is_live and not self.is_finished
        is_told = self.job.stopping if self.job and self.job.running else False
        self.is_stopping = self.going and (
            is_told or is_ending or (is_live and self.run.stop_request.exists())
        )
        self.newest_model: Path | None = max(self.run.snapshots(), default=None)
        if not self.going and self.run.best.is_file():
            self.newest_model = self.run.best
        if self.job and not self._is_listed and self.run.exists():
            self._is_listed = True
            library.add_run(self.run)  # so that a run with its own --out is found again

    @property
    def error(self) -> str | None:
        if self.going:
            return None
        return (self.job and self.job.error) or (self.status.error if self.status else None)

    @property
    def doing(self) -> str:
        status = self.status
        if not self.going:
            return f"{status.label.capitalize()} at {clock(status.seconds)}" if status else "Not started"
        if self.is_stopping:
            return "Saving and stopping..."
        if not (status and self.has_begun):
            return "Starting..."
        if status.progress >= 1 or self.is_finished:
            return "Choosing the best model..."
        return "Training" if status.seconds_left is None else f"Training, {clock(status.seconds_left)} left"

    def stop(self) -> None:
        if self.job and self.job.running:
            self.job.stopping = True
        else:
            self.run.stop_request.touch()
