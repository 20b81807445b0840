"""Games spread over worker processes, so that emulators run while the network learns.

Workers are started as this program's own hidden command rather than through multiprocessing, which
would run a user's script again in each of them.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import psutil

from arcade_dqn.config.settings import Rules, View
from arcade_dqn.envs.bananas.group import BananaGroup
from arcade_dqn.envs.catalog import is_bananas
from arcade_dqn.envs.game_group import GameGroup, Steps
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.paths import WORKER_COMMAND, own_command

_LOST = "An emulator process ended unexpectedly. The machine may be out of memory."


Group = GameGroup | BananaGroup


def _make_group(rules: Rules, *recipe: Any) -> Group:
    return (BananaGroup if is_bananas(rules.env) else GameGroup)(rules, *recipe)


def _answer(group: Group, method: str, rows: list) -> Any:
    """A request names one of the group's methods, and has a row for each of its games."""
    return getattr(group, method)(rows)


class _OwnProcess:
    def __init__(self, *recipe: Any) -> None:
        self._group = _make_group(*recipe)

    def send(self, *request: Any) -> None:
        self._request = request

    def receive(self) -> Any:
        return _answer(self._group, *self._request)

    def close(self) -> None:
        pass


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
        except BrokenPipeError:
            raise ArcadeError(_LOST) from None

    def receive(self) -> Any:
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise ArcadeError(_LOST) from None
        if isinstance(answer, ArcadeError):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:
            pass


def serve(load_game: Callable[[str], object]) -> None:
    """A worker's life. It ends with its pipe, so it never outlives even a killed trainer."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a game prints stays out of the pipe
    with suppress(EOFError, BrokenPipeError), answers:
        try:
            rules, *recipe = pickle.load(requests)
            load_game(rules.env)
            group = _make_group(rules, *recipe)
            while True:
                pickle.dump(_answer(group, *pickle.load(requests)), answers)
                answers.flush()
        except (EOFError, BrokenPipeError):
            raise
        except Exception as error:
            pickle.dump(ArcadeError(f"The game failed: {explain(error)}"), answers)


class GamePool:
    """`send` the actions, do other work, then `receive` what happened."""

    def __init__(self, rules: Rules, view: View, seed: int, workers: int) -> None:
        self.size = rules.games
        count = min(max(workers, 1), self.size)
        # Dealt out like cards, so that each worker gets as many of the slower league games.
        self._hands = [range(first, self.size, count) for first in range(count)]
        self._order = np.argsort(np.concatenate(self._hands))
        kind = _Worker if workers else _OwnProcess
        self._groups = [kind(rules, view, seed, hand) for hand in self._hands]

    def send(self, actions: np.ndarray, rival_actions: np.ndarray | None = None) -> None:
        rivals = np.zeros_like(actions) if rival_actions is None else rival_actions
        self._deal("step", np.stack([actions, rivals], axis=1).tolist())

    def receive(self) -> Steps:
        answers = [group.receive() for group in self._groups]
        return Steps(*(np.concatenate(parts)[self._order] for parts in zip(*answers, strict=True)))

    def first_frames(self) -> np.ndarray:
        self.send(np.zeros(self.size, np.int64))
        return self.receive().frames

    def set_sticky(self, chance: float) -> None:
        self._ask("set_sticky", [chance] * self.size)

    def fix_noops(self, counts: Sequence[int]) -> None:
        self._ask("fix_noops", list(counts))

    def state(self) -> list[dict[str, Any]]:
        return self._ask("state", [None] * self.size)

    def restore(self, states: list[dict[str, Any]]) -> None:
        self._ask("restore", states)

    def _deal(self, method: str, rows: list) -> None:
        for first, group in enumerate(self._groups):
            group.send(method, rows[first :: len(self._groups)])

    def _ask(self, method: str, rows: list) -> list:
        self._deal(method, rows)
        answers = [row for group in self._groups for row in group.receive()]
        return [answers[position] for position in self._order]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for group in self._groups:
            group.close()
