import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from arcade_dqn.agents.dqn.losses import n_step_return
from arcade_dqn.agents.dqn.priorities import Priorities
from arcade_dqn.agents.dqn.replay import Replay
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import Steps
from arcade_dqn.settings.run import Settings

CPU = torch.device("cpu")
NUMBERED = Spaces((2,), "float32", (0, 1, 2), masked=True)  # each frame is its own (time, game)


def settings_of(**values):
    return Settings.from_flat({"steps": 1} | values)


def random_play(settings, length, seed):
    """Fills a replay, and keeps beside it all that happened, in the plainest way."""
    rng, games = np.random.default_rng(seed), settings.rules.games
    replay, log = Replay(settings.learner.replay, games, settings.view, NUMBERED, CPU), []
    over = np.ones(games, bool)
    for now in range(length):
        restarted, actions = over, rng.integers(3, size=games)
        over = (rng.random(games) < 0.15) & ~restarted
        terminal = (rng.random(games) < 0.25) & ~restarted
        frames = np.array([[now, game] for game in range(games)], np.float32)
        steps = Steps(frames, rng.integers(-3, 4, games) * ~restarted * 1.0, terminal, over, restarted)
        steps = steps._replace(masks=rng.random((games, 3)) < 0.5)
        if now == 0:
            history = History.begin(settings.view, frames)
        history.push(actions, frames, restarted)
        replay.add(actions, steps)
        log.append((actions, steps, history.frames, history.actions))
    return replay, log


@given(
    games=st.integers(1, 3),
    n_step=st.integers(1, 4),
    stack=st.integers(1, 4),
    past_actions=st.integers(0, 5),
    length=st.integers(12, 150),
    seed=st.integers(0, 99),
)
def test_every_transition_is_what_the_agent_lived(length, seed, **shape):
    settings = settings_of(batch_size=30, replay_size=110, **shape)
    replay, log = random_play(settings, length, seed)
    torch.manual_seed(seed)
    batch = replay.sample()
    returns, discounts = n_step_return(batch.rewards, batch.terminal, batch.counted, gamma=0.5)
    for row in range(30):
        start, game = map(int, batch.inputs.frames[row, -1])
        assert not log[start][1].over[game], "no transition crosses a reset"
        assert batch.actions[row] == log[start + 1][0][game]
        total, discount = 0.0, 1.0
        for end in range(start + 1, start + shape["n_step"] + 1):
            steps = log[end][1]
            total += discount * steps.rewards[game]
            discount *= 0 if steps.terminal[game] else 0.5
            if steps.over[game]:  # a time limit bootstraps from the true last frame
                break
        assert (returns[row], discounts[row]) == (total, discount)
        assert np.array_equal(batch.masks[row], log[start][1].masks[game])
        assert np.array_equal(batch.next_masks[row], log[end][1].masks[game])
        for state, when in ((batch.inputs, start), (batch.next_inputs, end)):
            assert np.array_equal(state.frames[row], log[when][2][game])
            assert np.array_equal(state.past_actions[row], log[when][3][game])


@given(st.dictionaries(st.integers(0, 499), st.floats(0.01, 10), min_size=1, max_size=20))
def test_draws_follow_the_priorities(chosen):
    priorities = Priorities(500, CPU)
    priorities.values[list(chosen)] = torch.tensor(list(chosen.values()))
    counts = torch.bincount(priorities.draw(5000), minlength=len(priorities.values))
    assert counts[priorities.values == 0].sum() == 0
    assert (counts - 5000 * priorities.values / priorities.values.sum()).abs().max() <= 2


def test_a_large_error_is_drawn_more_and_weighs_less():
    settings = settings_of(priority_exponent=1, weight_exponent=1, batch_size=200, replay_size=300)
    replay, _ = random_play(settings, 40, seed=0)
    slot, usable = replay.sample().slots[:1], (replay._priorities.values > 0).sum()
    replay.reprioritise(slot, torch.tensor([-8.99]))
    batch = replay.sample()
    favoured = batch.slots == slot
    assert favoured.sum() == pytest.approx(200 * 9 / (usable + 8), abs=2)
    assert batch.weights[~favoured][0] / batch.weights[favoured][0] == pytest.approx(9)


def test_a_frame_is_stored_once_as_bytes():
    settings, spaces = settings_of(replay_size=1000), Spaces((84, 84), "uint8", (0, 1))
    replay = Replay(settings.learner.replay, 1, settings.view, spaces, CPU)
    held = sum(value.nbytes for value in vars(replay).values() if isinstance(value, torch.Tensor))
    assert 1000 * 84 * 84 < held <= Replay.bytes_needed(settings.learner.replay, spaces) < 1000 * 7100


@given(st.sets(st.integers(0, 499), min_size=32, max_size=200))
def test_a_uniform_batch_never_holds_a_transition_twice(usable):
    priorities = Priorities(500, CPU)
    priorities.values[list(usable)] = 1
    batches = [set(priorities.draw(32, uniform=True).tolist()) for _ in range(150)]
    assert all(len(batch) == 32 for batch in batches) and set.union(*batches) == usable
