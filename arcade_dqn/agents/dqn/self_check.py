"""Whether updates on this machine's fastest path agree with plain float32 ones on its CPU."""

from collections.abc import Iterator

import numpy as np
import torch

from arcade_dqn.agents.dqn.cuda_graph import WARM_UP_CALLS
from arcade_dqn.agents.dqn.hardware import Processor, learning_on
from arcade_dqn.agents.dqn.learner import DQN
from arcade_dqn.agents.dqn.policy import PROBE
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import Steps
from arcade_dqn.settings.run import Settings

UPDATES = WARM_UP_CALLS + 3


def _change_in_q(settings: Settings, game: Game, processor: Processor, graphed: bool) -> np.ndarray:
    """Devices draw different random numbers, so the replay holds just one batch, of even priorities."""
    games, view, rows = settings.rules.games, settings.view, 8
    changes = {"batch_size": games * rows, "replay_size": games * rows * 4, "priority_exponent": 1e-9}
    changes |= {"n_step": 1, "warmup_steps": 0, "update_every": 1, "target_every": 2}
    changes |= {"average_share": 0, "hide_opponent": 0}
    dqn = Settings.from_flat(settings.flat() | changes).learner
    spaces, rng, no = game.spaces(view), np.random.default_rng(0), np.zeros(games, bool)
    with learning_on(processor.device, threads=1, seed=0):
        learner = DQN(dqn, settings.rules, view, spaces, processor)  # type: ignore[arg-type]
        for row in range(rows + 1):
            frames = rng.integers(64, size=(games, *spaces.frame_shape)).astype(spaces.frame_type)
            actions = rng.integers(len(spaces.actions), size=games)
            learner.remember(actions, Steps(frames, (actions == 0) / 2, no, no, no | (row == 0)))
        history = History.begin(view, frames)
        before = learner.weights(history)[PROBE[-1]]
        if not graphed:
            learner.without_graphs()
        for update in range(1, UPDATES + 1):
            learner.learn(learner.first_update_step + update, 0.9, learning_rate=0.001 / update)
            chosen = learner.choose(history)
        after = learner.weights(history)[PROBE[-1]]
    chooses_well = np.all(after.max(1) - after[np.arange(len(after)), chosen[: len(after)]] < 0.01)
    return after - before if chooses_well else after * np.nan


def disagreements(settings: Settings, game: Game, processor: Processor) -> Iterator[tuple[str, float]]:
    plain = _change_in_q(settings, game, Processor(torch.device("cpu")), graphed=False)
    ways = {f"on {processor}": False}
    if processor.device.type == "cuda":
        ways[f"on {processor}, as a CUDA graph,"] = True
    for name, graphed in ways.items():
        change = _change_in_q(settings, game, processor, graphed)
        yield name, float(abs(change - plain).max() / abs(plain).max())
