"""Self-play: earlier snapshots hold the left paddle, seeing the court in a mirror."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from arcade_dqn.config.settings import Settings
from arcade_dqn.envs.catalog import opponents
from arcade_dqn.envs.history import History
from arcade_dqn.store.model_file import is_whole
from arcade_dqn.store.run_folder import RunFolder

if TYPE_CHECKING:
    from arcade_dqn.deep.policy import Policy

STEPS_A_RIVAL = 400
SLIPS = 0.03  # two flawless greedy networks would play one rally for ever


class Rivals:
    def __init__(self, settings: Settings, run: RunFolder) -> None:
        self._run = run
        self._games = opponents(settings).count("snapshot")  # they are the first games
        self._past_actions = np.zeros((self._games, settings.past_actions), np.int64)
        self._calls = 0
        self._policy: Policy

    def act(self, history: History, rng: np.random.Generator) -> np.ndarray:
        """The left paddle's action in each game; 0 where no rival plays."""
        actions = np.zeros(len(history.frames), np.int64)
        if not self._games:
            return actions
        if self._calls % STEPS_A_RIVAL == 0:
            from arcade_dqn.deep.policy import load_policy

            snapshots = list(filter(is_whole, [*self._run.snapshots(), self._run.best]))
            self._policy, _ = load_policy(snapshots[rng.integers(len(snapshots) // 2, len(snapshots))])
        self._calls += 1
        q = self._policy.q_values(history.frames[: self._games, :, :, ::-1], self._past_actions)
        slips = rng.random(self._games) < SLIPS
        chosen = np.where(slips, rng.integers(q.shape[1], size=self._games), q.argmax(1))
        self._past_actions = np.column_stack([self._past_actions, chosen])[:, 1:]
        actions[: self._games] = chosen
        return actions
