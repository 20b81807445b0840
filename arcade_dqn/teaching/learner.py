"""The usual DQN, rewarded by a model of the teacher's taste."""

import numpy as np
from torch import Tensor

from arcade_dqn.agents.dqn.learner import DQN
from arcade_dqn.agents.dqn.replay import Minibatch
from arcade_dqn.envs.vector import Steps
from arcade_dqn.teaching.reward_model import RewardModel


class TaughtDQN(DQN):
    reward_model: RewardModel

    def remember(self, actions: np.ndarray, steps: Steps) -> None:
        """Nothing of the score is kept. An episode's end counts as a time limit, which tells nothing."""
        nothing = np.zeros(len(actions))
        super().remember(actions, steps._replace(rewards=nothing, terminal=nothing.astype(bool)))

    def rewards(self, batch: Minibatch) -> Tensor:
        """What the model makes of these steps now."""
        return self.reward_model.rewards(*self.replay.paths(batch.slots))
