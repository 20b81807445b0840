"""Games spread over worker processes, so that emulators run while the network learns."""

import time
from collections.abc import Sequence
from typing import Self

import numpy as np

from arcade_dqn.envs.game import Game
from arcade_dqn.envs.vector import State, Steps
from arcade_dqn.envs.workers import CLOSING_SECONDS, OwnProcess, Worker
from arcade_dqn.errors import GameError
from arcade_dqn.settings.environment import Rules, View

PATIENCE_SECONDS, STARTING_SECONDS = 5, 60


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
        kind = Worker if workers else OwnProcess
        self._shares = [
            kind(game.make_envs, rules, view, seed, indices[first::count]) for first in range(count)
        ]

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
