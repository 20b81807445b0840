"""Ctrl-C, SIGTERM, a closed terminal, a stop file and the budget all end a run, even one whose game hangs."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from psutil import WINDOWS

from arcade_dqn.errors import GameError
from arcade_dqn.machine import is_alive
from arcade_dqn.runs.run_folder import RunFolder

OWNER_VARIABLE = "ARCADE_DQN_OWNER"  # a process, such as a sweep, with which this run should end
ECHO_SECONDS = 0.1  # `timeout` and its like send one signal twice
Check = Callable[[], bool]


class Terminated(SystemExit):
    """A signal other than Ctrl-C has ended the run, which is saved. It was meant for the whole program."""


class Stopper:
    def __init__(self, run: RunFolder) -> None:
        self._run, self._owner, self._born = run, int(os.environ.get(OWNER_VARIABLE, 0)), time.time()
        self.requested = self._is_stuck = False
        self._signal, self._signalled_at = 0, math.inf

    def look(self) -> None:
        if self._run.stop_request.exists() or (self._owner and not is_alive(self._owner, self._born)):
            self.requested = True

    def _on_signal(self, number: int, _: object) -> None:
        """The first ends the run between two steps, so that it saves whole. The second ends it now."""
        if self._is_stuck:
            self._is_stuck = False
            raise GameError("The game has stopped answering.")
        is_hang_up = number == getattr(signal, "SIGHUP", 0)  # a closing terminal sends several
        if time.monotonic() > self._signalled_at + ECHO_SECONDS and not is_hang_up:
            raise KeyboardInterrupt
        self._signal, self._signalled_at, self.requested = number, time.monotonic(), True

    def _watch(self, is_hanging: Check, is_spent: Check, done: threading.Event) -> None:
        while not done.wait(0.5):
            self.look()
            if is_hanging() and (self.requested or is_spent()):
                self._is_stuck = True
                signal.raise_signal(signal.SIGINT) if WINDOWS else os.kill(os.getpid(), signal.SIGINT)
                return

    @contextmanager
    def guarding(self, is_hanging: Check, is_spent: Check) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():  # only that one gets signals
            yield
            return
        numbers, done = [signal.SIGINT, signal.SIGTERM], threading.Event()
        if not WINDOWS and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            numbers.append(signal.SIGHUP)
        before = {number: signal.signal(number, self._on_signal) for number in numbers}
        watchdog = threading.Thread(target=self._watch, args=(is_hanging, is_spent, done))
        watchdog.start()
        try:
            yield
        finally:
            done.set()
            watchdog.join()
            for number, handler in before.items():
                signal.signal(number, handler)

    def pass_on(self) -> None:
        """Once the run is saved, the signal goes on to the program, or a loop over seeds would go on."""
        if self._signal:
            raise KeyboardInterrupt if self._signal == signal.SIGINT else Terminated(128 + self._signal)
