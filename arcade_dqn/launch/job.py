"""A run that the window or a sweep started: `arcade-dqn train --headless` in a process of its own."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from arcade_dqn import paths
from arcade_dqn.launch.request import in_use
from arcade_dqn.machine import lower_priority
from arcade_dqn.runs.run_folder import RunFolder, config_text
from arcade_dqn.settings.run import Settings


def start_in_background(
    arguments: Sequence[str],
    variables: Mapping[str, str] = {},
    stdout: IO | int = subprocess.DEVNULL,
    stderr: IO | int = subprocess.DEVNULL,
) -> subprocess.Popen:
    process = subprocess.Popen(
        [*paths.own_command(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        env=os.environ | dict(variables),
        process_group=None if psutil.WINDOWS else 0,  # it may outlive the window
    )
    lower_priority(process.pid)  # the window gets the cores first
    return process


class TrainingJob:
    def __init__(
        self, settings: Settings, run: RunFolder, resumed: bool, variables: Mapping[str, str] = {}
    ) -> None:
        self.settings, self.run = settings, run
        self.error: str | None = None
        self.running = True
        self.stopping = False
        self._news: str | None = None
        with tempfile.NamedTemporaryFile("wb", prefix="arcade-dqn-", suffix=".toml", delete=False) as config:
            config.write(config_text(in_use(settings)).encode())
        self._config = Path(config.name)
        paths.log_dir().mkdir(parents=True, exist_ok=True)
        self._log = paths.log_dir() / f"train-{run.name}-{os.getpid()}.log"
        flags = [f"--config={self._config}", f"--{'resume' if resumed else 'out'}={run.path.absolute()}"]
        with self._log.open("wb") as log:
            self._process = start_in_background(["train", "--headless", *flags], variables, stderr=log)

    def poll(self) -> None:
        if not self.running:
            return
        if (code := self._process.poll()) is None:
            # A trainer that is still starting up would take the request for a stale one.
            if self.stopping and (status := self.run.status()) and status.is_live():
                self.run.stop_request.touch()
            return
        self.running = False
        self._config.unlink(missing_ok=True)
        with suppress(OSError):
            self.run.stop_request.unlink(missing_ok=True)
            self.run.path.rmdir()  # only if the run never began
        if code and code != 130:  # which is a Ctrl-C from outside
            said = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            killed = f"The trainer was killed (signal {-code}). Memory may have run out."
            self.error = said.removeprefix("arcade-dqn: ") if code > 0 else killed
            self._news = f"Training failed. {self.error}"
        elif not self.stopping and (status := self.run.status()):
            self._news = f"{self.run.name} has {status.state} training."  # finished, or stopped from outside

    @property
    def outcome(self) -> str:
        """Empty if it finished."""
        status = self.run.status()
        return self.error or ("" if status and status.state == "finished" else "stopped")

    def take_news(self) -> str | None:
        news, self._news = self._news, None
        return news
