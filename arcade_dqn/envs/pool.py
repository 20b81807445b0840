"""Games spread over worker processes, so that emulators run while the network learns.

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
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any, Self

import numpy as np
import psutil

from arcade_dqn.envs.game import Game
from arcade_dqn.envs.vector import State, Steps
from arcade_dqn.errors import ArcadeError, GameError, explain
from arcade_dqn.machine import is_alive
from arcade_dqn.paths import WORKER_COMMAND, own_command
from arcade_dqn.settings.environment import Rules, View

CLOSING_SECONDS, PATIENCE_SECONDS, STARTING_SECONDS = 2, 5, 60
_LOST = "A game's process ended unexpectedly. The machine may be out of memory."


class _OwnProcess:
    def __init__(self, game: Game, *recipe: Any) -> None:
        self._envs = game.make_envs(*recipe)

    def send(self, method: str, rows: list) -> None:
        self._method, self._rows = method, rows

    def receive(self) -> Any:
        return getattr(self._envs, self._method)(self._rows)

    def close(self, patience: float = 0) -> None:
        self._envs.close()


class _Worker:
    def __init__(self, *recipe: Any) -> None:
        self._process: Any = subprocess.Popen(
            [*own_command(), WORKER_COMMAND],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the trainer, which still needs its workers in order to save.
            process_group=None if psutil.WINDOWS else 0,
        )
        self.send(*recipe)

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

    def close(self, patience: float) -> None:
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
            with closing(_OwnProcess(*pickle.load(requests))) as games:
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


class Pool:
    """`send` the actions, do other work, then `receive` what happened."""

    def __init__(
        self, game: Game, rules: Rules, view: View, seed: int, workers: int, indices: Sequence[int] = ()
    ) -> None:
        indices = indices or range(rules.games)
        self.size, count = len(indices), max(workers, 1)
        self._asked_at: float | None = None  # stays set if the games never answer
        self._patience: float | None = None
        # Dealt out like cards, so that each worker gets as many of the slower league games.
        self._order = np.argsort([n for first in range(count) for n in range(first, self.size, count)])
        kind = _Worker if workers else _OwnProcess
        self._shares = [kind(game, rules, view, seed, indices[first::count]) for first in range(count)]

    def send(self, actions: np.ndarray, opponent_actions: np.ndarray | None = None) -> None:
        others = np.zeros_like(actions) if opponent_actions is None else opponent_actions
        self._deal("step", np.stack([actions, others], axis=1).tolist())

    def receive(self) -> Steps:
        answers = self._answers()
        if len(answers) == 1:
            return answers[0]
        columns = (parts for parts in zip(*answers, strict=True) if parts[0] is not None)
        return Steps(*(np.concatenate(parts)[self._order] for parts in columns))

    def reset(self) -> Steps:
        self.send(np.zeros(self.size, np.int64))
        return self.receive()

    def set_sticky(self, chance: float) -> None:
        self._deal("set_sticky", [chance] * self.size)
        self._answers()

    def state(self) -> list[State]:
        if self._asked_at:  # the games failed in mid-step, so they will start afresh
            return [{"game": None}] * self.size
        self._deal("state", [None] * self.size)
        rows = [row for answer in self._answers() for row in answer]
        return [rows[position] for position in self._order]

    def restore(self, states: list[State]) -> None:
        self._deal("restore", states)
        self._answers()

    def _deal(self, method: str, rows: list) -> None:
        try:
            for first, share in enumerate(self._shares):
                share.send(method, rows[first :: len(self._shares)])
        except GameError:
            self._asked_at = time.monotonic()
            raise

    def _answers(self) -> list:
        self._asked_at = time.monotonic()
        answers = [share.receive() for share in self._shares]
        waited, self._asked_at = time.monotonic() - self._asked_at, None
        self._patience = max(self._patience or PATIENCE_SECONDS, 3 * waited)
        return answers

    def is_hanging(self) -> bool:
        """Whether the games are taking far longer to answer than they ever have."""
        asked_at = self._asked_at
        return asked_at is not None and time.monotonic() - asked_at > (self._patience or STARTING_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for share in self._shares:
            share.close(0 if self._asked_at else CLOSING_SECONDS)
