"""Self-play: games in which earlier snapshots take the second seat. To the loop they are like any others."""

import numpy as np

from arcade_dqn import seeds
from arcade_dqn.agents.agent import load_policy
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.vector import Steps
from arcade_dqn.runs.model_file import card_if_whole
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.environment import Rules, View

STEPS_AN_OPPONENT = 400
SLIPS = 0.03  # two flawless greedy networks would play one rally for ever


class League:
    def __init__(self, pool: Pool, game: Game, rules: Rules, view: View, run: RunFolder, seed: int) -> None:
        self._pool, self._game, self._run = pool, game, run
        self.size, self.state, self.restore = pool.size, pool.state, pool.restore
        self._games = [index for index in range(rules.games) if rules.opponent(index) == "snapshot"]
        self._rng, self._steps = np.random.default_rng([seed, seeds.LEAGUE]), 0
        # What the opponents see and have done. Their games start afresh, so their first step fills it.
        spaces = game.spaces(view)
        blank = np.zeros((len(self._games), *spaces.frame_shape), spaces.frame_type)
        self.history = History.begin(view, blank)
        self._actions = np.zeros(self.size, np.int64)

    def reset(self) -> Steps:
        return self._noted(self._pool.reset())

    def send(self, actions: np.ndarray) -> None:
        if self._steps % STEPS_AN_OPPONENT == 0:
            snapshots = list(filter(card_if_whole, [*self._run.snapshots(), self._run.best]))
            self._policy = load_policy(snapshots[self._rng.integers(len(snapshots) // 2, len(snapshots))])
        self._steps += 1
        q = self._policy.q_values(self.history)
        slips = self._rng.random(len(q)) < SLIPS
        self._actions[self._games] = np.where(slips, self._rng.integers(q.shape[1], size=len(q)), q.argmax(1))
        self._pool.send(actions, self._actions)

    def receive(self) -> Steps:
        return self._noted(self._pool.receive())

    def _noted(self, steps: Steps) -> Steps:
        frames = self._game.from_second_seat(steps.frames[self._games])
        self.history.push(self._actions[self._games], frames, steps.restarted[self._games])
        return steps
