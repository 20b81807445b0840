"""A Q-table: one number for each state and action, nudged toward the same target that a DQN uses."""

from typing import Any

import numpy as np

from arcade_dqn.agents.tabular.table import Table
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.vector import Steps
from arcade_dqn.settings.environment import Rules
from arcade_dqn.settings.learning import TableSettings


class TableLearner(Table):
    def __init__(self, settings: TableSettings, rules: Rules, spaces: Spaces, seed: int) -> None:
        super().__init__(spaces, seed)
        self.q += settings.optimism
        self._is_sarsa = settings.kind == "sarsa"
        self._has_met_a_reward = False
        # Each game's latest move, as (state, action, reward, next state), until its next action is known.
        self._unfinished: list[Any] = [None] * rules.games
        self._states = [0] * rules.games

    def learn(self, step: int, gamma: float, learning_rate: float) -> None:
        self._gamma, self._rate = gamma, learning_rate

    def remember(self, actions: np.ndarray, steps: Steps) -> None:
        """A table needs no replay: it learns from each move once, as it comes."""
        super().remember(actions, steps)
        states, self._states = self._states, steps.frames.argmax(1).tolist()  # frames are one-hot
        for game, action in enumerate(actions.tolist()):
            if earlier := self._unfinished[game]:
                # SARSA values the action that is really taken next, random or not. After a time limit
                # that is the one chosen for the last frame, though it is never played.
                state, taken, reward, reached = earlier
                self._nudge(state, taken, reward, later=self.q[reached, action])
                self._unfinished[game] = None
            if steps.restarted[game]:
                continue
            move, reached = (states[game], action, float(steps.rewards[game])), self._states[game]
            if steps.terminal[game]:
                self._nudge(*move, later=0.0)
            elif self._is_sarsa:
                self._unfinished[game] = (*move, reached)
            else:  # Q-learning values the best next action, whatever is taken
                next_q = self.q[reached] if steps.masks is None else self.q[reached, steps.masks[game]]
                self._nudge(*move, later=next_q.max())

    def _nudge(self, state: int, action: int, reward: float, later: float) -> None:
        if reward and not self._has_met_a_reward:  # optimism is counted in rewards, whatever their unit
            self._has_met_a_reward, self.q, later = True, self.q * abs(reward), later * abs(reward)
        error = reward + self._gamma * later - self.q[state, action]
        self.q[state, action] += self._rate * error
        self.mean_loss += 0.001 * (float(error) ** 2 - self.mean_loss)

    def state(self) -> dict[str, Any]:
        return super().state() | {"has_met_a_reward": self._has_met_a_reward}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._has_met_a_reward = state["has_met_a_reward"]
