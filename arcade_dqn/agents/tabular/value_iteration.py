"""Planning instead of learning: the Bellman equation, applied to a world whose rules are known."""

from typing import Any

import numpy as np

from arcade_dqn.agents.tabular.table import Table
from arcade_dqn.envs.game import Game, Spaces
from arcade_dqn.settings.learning import PlanningSettings


class ValueIteration(Table):
    def __init__(self, settings: PlanningSettings, game: Game, spaces: Spaces, seed: int) -> None:
        super().__init__(spaces, seed)
        self._steps_a_sweep, self._sweeps = settings.update_every, 0
        self._ever_allowed[:] = True  # the rules say what a forbidden action does too
        all_that_can_happen = [
            (state, column, *outcome)
            for state, by_action in game.transitions().items()
            for column, action in enumerate(spaces.actions)
            for outcome in by_action[action]
        ]
        self._world = [*map(np.array, zip(*all_that_can_happen, strict=True))]

    def learn(self, step: int, gamma: float, learning_rate: float) -> None:
        """Q(s, a) becomes the expectation of r + γ max Q(s', ·), for every state and action at once."""
        states, actions, chances, next_states, rewards, terminal = self._world
        while self._sweeps < step // self._steps_a_sweep:
            targets = rewards + gamma * ~terminal * self.q.max(1)[next_states]
            self.q = np.zeros_like(self.q)
            np.add.at(self.q, (states, actions), chances * targets)
            self._sweeps += 1

    def state(self) -> dict[str, Any]:
        return super().state() | {"sweeps": self._sweeps}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._sweeps = state["sweeps"]
