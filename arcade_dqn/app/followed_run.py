"""A run as the window knows it: from its folder, and from its process if the window started that."""

from pathlib import Path

from arcade_dqn.app.window import Window
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.registry import game_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.runs import library
from arcade_dqn.runs.run_folder import RunFolder


class FollowedRun:
    def __init__(self, window: Window, run: RunFolder) -> None:
        self.run, self.job = run, next((job for job in window.jobs if job.run == run), None)
        self.settings = self.job.settings if self.job else run.settings()
        self.is_stopping = self._is_listed = False
        try:
            self.points_to_win = self.game.points_to_win
            self.takes_a_person = self.game.takes_a_person(self.settings.view)
        except ArcadeError:  # its curve can be followed even if its game is not installed
            self.points_to_win, self.takes_a_person = 0, False
        self.poll()

    @property
    def game(self) -> Game:
        return game_of(self.settings.game)

    def poll(self) -> None:
        status = self.status = self.run.status()
        self.going = bool((self.job and self.job.running) or (status and status.is_live()))
        self.is_finished = status is not None and status.state == "finished"
        self.is_stopping &= self.going
        has_ended = not self.going and self.run.best.is_file()
        self.newest_model: Path | None = (
            self.run.best if has_ended else max(self.run.snapshots(), default=None)
        )
        if self.job and not self._is_listed and self.run.exists():
            self._is_listed = True
            library.add_run(self.run)  # so that a run with its own --out is found again

    @property
    def error(self) -> str | None:
        return (
            None
            if self.going
            else (self.job and self.job.error) or (self.status.error if self.status else None)
        )

    def stop(self) -> None:
        self.is_stopping = True
        if self.job and self.job.running:
            self.job.stopping = True
        else:
            self.run.stop_request.touch()
