"""Worker processes.

Workers are started as this program's own hidden command rather than through multiprocessing, which
would run a user's script again in each of them.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import psutil

from arcade_dqn.errors import ArcadeError, GameError, explain
from arcade_dqn.machine import is_alive
from arcade_dqn.paths import WORKER_COMMAND, own_command

CLOSING_SECONDS = 2
_LOST = "A game's process ended unexpectedly. The machine may be out of memory."


class OwnProcess:
    """A Worker's stand-in, which does the work here."""

    def __init__(self, make: Callable[..., Any], *recipe: Any) -> None:
        self._made = make(*recipe)

    def send(self, method: str, rows: list) -> None:
        self._method, self._rows = method, rows

    def receive(self) -> Any:
        return getattr(self._made, self._method)(self._rows)

    def close(self, patience: float = 0) -> None:
        self._made.close()


class Worker:
    """Holds what `make(*recipe)` returns, in another process. `send` calls one of its methods."""

    def __init__(self, make: Callable[..., Any], *recipe: Any) -> None:
        self._process: Any = subprocess.Popen(
            [*own_command(), WORKER_COMMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the trainer, which still needs its workers in order to save.
            process_group=None if psutil.WINDOWS else 0,
        )
        self.pid: int = self._process.pid
        self.send(make, *recipe)

    def send(self, *request: Any) -> None:
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        except OSError:  # a closed pipe is EPIPE, or EINVAL on Windows
            raise GameError(_LOST) from None

    def receive(self) -> Any:
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise GameError(_LOST) from None
        if isinstance(answer, ArcadeError):
            raise answer
        return answer

    def close(self, patience: float = 0) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(patience)  # while it closes its games
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def serve() -> None:
    """A worker's life. It ends with its pipe, or soon after its trainer if a game hangs."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_end_after, args=(os.getppid(), time.time()), daemon=True).start()
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a game prints stays out of the pipe
    with suppress(EOFError, OSError), answers:
        try:
            with closing(OwnProcess(*pickle.load(requests))) as games:
                while True:
                    games.send(*pickle.load(requests))
                    pickle.dump(games.receive(), answers)
                    answers.flush()
        except EOFError:
            raise
        except Exception as error:
            pickle.dump(GameError(explain(error)), answers)


def _end_after(trainer: int, born_by: float) -> None:
    while is_alive(trainer, born_by):
        time.sleep(1)
    time.sleep(CLOSING_SECONDS)
    os._exit(1)
