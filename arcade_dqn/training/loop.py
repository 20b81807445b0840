"""The one loop: act, learn while the games move, remember what happened."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from arcade_dqn.config.settings import Settings
from arcade_dqn.envs.game_group import Steps
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pool import GamePool
from arcade_dqn.training.league import Rivals

if TYPE_CHECKING:
    from arcade_dqn.deep.learner import Learner
    from arcade_dqn.tabular.learner import TableLearner


class Loop:
    def __init__(
        self, settings: Settings, pool: GamePool, learner: Learner | TableLearner, rivals: Rivals
    ) -> None:
        self.settings, self.pool, self.learner, self.rivals = settings, pool, learner, rivals
        self.rng = np.random.default_rng([settings.seed, 2**32])
        self.step = 0
        self.actions = np.zeros(settings.games, np.int64)  # the latest

    def begin(self) -> None:
        frames = self.pool.first_frames()
        self.history = History(self.settings, frames)
        no, yes = np.zeros(len(frames), bool), np.ones(len(frames), bool)
        self.learner.remember(self.actions, Steps(frames, np.zeros(len(frames)), no, no, yes))

    def advance(self, epsilon: float, learning_rate: float) -> Steps:
        """One step in every game."""
        learner, history = self.learner, self.history

        # ε-greedy: mostly the action that the network values most, now and then any other.
        actions = learner.best_actions(history)
        explores = self.rng.random(len(actions)) < epsilon
        actions[explores] = self._random_actions(np.flatnonzero(explores))
        self.actions = actions
        self.pool.send(actions, self.rivals.act(history, self.rng))

        # The emulators are busy in their own processes, so this costs no extra time.
        learner.learn(self.step, learning_rate)

        steps = self.pool.receive()
        learner.remember(actions, steps)
        history.push(actions, steps.frames, steps.restarted)
        self.step += int((~steps.restarted).sum())
        return steps

    def _random_actions(self, games: np.ndarray) -> np.ndarray:
        """Repeating the latest finds a goal that takes a run-up, and fresh ones a goal that takes care."""
        settings, fresh = self.settings, self.rng.integers(self.learner.action_count, size=len(games))
        if not settings.epsilon_repeat:
            return fresh
        chances = settings.epsilon_repeat * (games < settings.repeating_games * settings.games)
        return np.where(self.rng.random(len(games)) < chances, self.actions[games], fresh)

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "rng": self.rng.bit_generator.state,
            "frames": self.history.frames,
            "actions": self.history.actions,
            "latest": self.actions,
            "games": self.pool.state(),
            "learner": self.learner.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.actions = state["step"], state.get("latest", self.actions)
        self.rng.bit_generator.state = state["rng"]
        self.history = History(self.settings, state["frames"][:, -1])
        self.history.frames, self.history.actions = state["frames"], state["actions"]
        self.pool.restore(state["games"])
        self.learner.restore(state["learner"])
