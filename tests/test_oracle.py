"""examples/dqn.py is the learner's oracle. Each option then changes one thing, by a sum written out here."""

import copy

import numpy as np
import pytest
import torch
from torch.nn.functional import huber_loss

import arcade_dqn
from arcade_dqn.agents.dqn.hardware import Processor, learning_on
from arcade_dqn.agents.dqn.learner import DQN
from arcade_dqn.agents.dqn.network import QNetwork
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.vector import Steps
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.run import Settings
from examples import dqn as example

GAMMA, CPU = example.GAMMA, torch.device("cpu")
PLAIN = {
    "steps": 1,
    "stack": 1,
    "hidden": [128, 128],
    "target_every": example.TARGET_EVERY,
    "update_every": 1,
}


@pytest.fixture(autouse=True)
def seeded():
    with learning_on(CPU, threads=1, seed=0):
        yield


def learner_with(masked=False, **options):
    """After 300 random steps. It notes each batch that it draws."""
    settings, rng = Settings.from_flat(PLAIN | options), np.random.default_rng(0)
    spaces = Spaces((4,), "float32", (0, 1, 2), masked)
    learner, over = (
        DQN(settings.learner, settings.rules, settings.view, spaces, Processor(CPU)),
        np.ones(1, bool),
    )
    masks = np.ones((1, 3), bool)
    for _ in range(300):
        actions = rng.choice(np.flatnonzero(masks), size=1)
        restarted, over = over, (rng.random(1) < 0.1) & ~over
        frames, masks = rng.normal(size=(1, 4)).astype(np.float32), rng.permutation([True, True, False])[None]
        learner.remember(actions, Steps(frames, rng.normal(size=1), over, over, restarted, masks))
    sample, learner.batches = learner.replay.sample, []
    learner.replay.sample = lambda: learner.batches.append(sample()) or learner.batches[-1]
    return learner


def update(learner):
    learner.learn(learner.first_update_step + learner.updates + 1, GAMMA, example.LEARNING_RATE)
    return learner.batches[-1]


def test_with_its_options_off_the_learner_is_the_example():
    ours, plain = learner_with(), example.DQN(4, 3)
    for network in (plain.online, plain.target):
        torch.nn.utils.vector_to_parameters(flat(ours.online), network.parameters())
    first = flat(ours.online)
    for _ in range(2 * example.TARGET_EVERY + 10):
        batch = update(ours)
        states, next_states = batch.inputs.frames[:, 0], batch.next_inputs.frames[:, 0]
        plain.update(states, batch.actions, batch.rewards[:, 0], next_states, batch.terminal[:, 0])
    assert (flat(ours.online) - first).abs().max() > 0.02
    assert torch.allclose(flat(ours.online), flat(plain.online), atol=1e-4)
    assert torch.allclose(flat(ours.target), flat(plain.target), atol=1e-4)


def flat(network):
    return torch.cat([weight.detach().flatten() for weight in network.parameters()])


def test_the_example_learns_cartpole():
    assert np.mean(example.train(steps=14_000)[-10:]) > 100


class OneUpdate:
    """An update of a learner whose two networks differ, and the values that went into it."""

    def __init__(self, **options):
        self.learner = learner = learner_with(**options)
        learner.target.head.weight.copy_(torch.randn_like(learner.target.head.weight))
        for _ in range(3):  # so that priorities differ
            update(learner)
        online, target = copy.deepcopy(learner.online).requires_grad_(False), copy.deepcopy(learner.target)
        learner.loss.zero_()
        self.batch = batch = update(learner)
        self.loss, self.rows = learner.mean_loss / 0.02, torch.arange(len(batch.actions))
        self.outputs = online(*batch.inputs)
        self.q, self.online_next, self.target_next = (
            online.q_values(outputs)
            for outputs in (self.outputs, online(*batch.next_inputs), target(*batch.next_inputs))
        )
        self.taken = self.q[self.rows, batch.actions]

    def target(self, later=None):
        later = self.target_next.amax(1) if later is None else later
        return self.batch.rewards[:, 0] + GAMMA * ~self.batch.terminal[:, 0] * later

    def has_loss(self, targets, weights=1):
        return self.loss == pytest.approx(
            float((weights * huber_loss(self.taken, targets, reduction="none")).mean()), rel=1e-4
        )


def test_double_picks_by_one_network_and_values_by_the_other():
    one = OneUpdate(double=True)
    assert one.has_loss(one.target(one.target_next[one.rows, one.online_next.argmax(1)]))
    assert not one.has_loss(one.target())


def test_n_step_sums_real_rewards_first():
    one = OneUpdate(n_step=2)
    (first, second), (ends_first, ends_second) = one.batch.rewards.T, one.batch.terminal.T
    assert one.has_loss(
        first + GAMMA * ~ends_first * (second + GAMMA * ~ends_second * one.target_next.amax(1))
    )


def test_the_action_gap_pushes_worse_actions_down():
    one = OneUpdate(action_gap=0.5)
    assert one.has_loss(one.target() - 0.5 * (one.q.amax(1) - one.taken))


def test_masks_hold_in_the_target_and_the_gap():
    one = OneUpdate(masked=True, action_gap=0.5)
    later, best = (
        one.target_next.where(one.batch.next_masks, -99).amax(1),
        one.q.where(one.batch.masks, -99).amax(1),
    )
    assert one.has_loss(one.target(later) - 0.5 * (best - one.taken))


def test_the_squared_loss_is_squared():
    one = OneUpdate(loss="squared")
    assert one.loss == pytest.approx(float((one.taken - one.target()).square().mean()), rel=1e-4)


def test_priorities_follow_the_errors_and_their_weights_reach_the_loss():
    one = OneUpdate(priority_exponent=0.5, weight_exponent=1)
    priorities = one.learner.replay.state()["priorities"][one.batch.slots]
    assert priorities == pytest.approx(((one.target() - one.taken).abs() + 0.01).sqrt().numpy(), rel=1e-3)
    assert one.has_loss(one.target(), one.batch.weights) and not one.has_loss(one.target())


def test_value_bins_learn_a_histogram_and_priorities_see_the_same_target():
    one = OneUpdate(loss="histogram", value_bins=11, value_range=1.1, priority_exponent=1, weight_exponent=0)
    targets = one.target().clamp(-0.95, 0.95)  # three quarters of a bin from the ends
    mass = torch.distributions.Normal(targets[:, None], 0.15).cdf(torch.linspace(-1.1, 1.1, 12)).diff()
    loss = torch.nn.functional.cross_entropy(
        one.outputs[one.rows, one.batch.actions], mass / mass.sum(1, True)
    )
    priorities = one.learner.replay.state()["priorities"][one.batch.slots]
    assert one.loss == pytest.approx(float(loss), rel=1e-4) and one.target().abs().max() > 1.1
    assert priorities == pytest.approx((targets - one.taken).abs().numpy() + 0.01, rel=1e-3)


def test_dueling_adds_centred_advantages_to_a_value():
    network = learner_with(dueling=True).online.requires_grad_(False)
    network.head.weight.zero_(), network.head.bias.copy_(torch.tensor([10, 1, 2, 6]))
    assert network(torch.zeros(1, 1, 4), torch.zeros(1, 0)).flatten().tolist() == [8, 9, 13]


def test_a_soft_target_moves_part_of_the_way():
    learner = learner_with(target_every=1, target_tau=0.25)
    before = flat(learner.target)
    update(learner)
    assert torch.allclose(flat(learner.target), 0.75 * before + 0.25 * flat(learner.online), atol=1e-7)


@pytest.mark.slow
def test_the_pong_recipe_learns(tmp_path):
    """Random play wins about one point in forty."""
    run = arcade_dqn.train(steps=50_000, finalists=0, seed=1, device="cpu", out=tmp_path / "run")
    assert RunFolder(run).status().points_won > 0.15


@pytest.mark.parametrize("conv_norm", [False, True])
def test_with_conv_norm_the_size_of_the_filters_does_not_matter(conv_norm):
    settings = Settings.from_flat(PLAIN | {"conv": "4x2s1", "conv_norm": conv_norm})
    network = QNetwork(settings.learner.network, None, settings.view, Spaces((5, 5), "float32", (0, 1)))
    inputs = torch.randn(3, 1, 5, 5), torch.zeros(3, 0)
    before = network(*inputs)
    for weight in network.conv.parameters():
        weight.data *= 10
    assert torch.allclose(network(*inputs), before, atol=1e-3) == conv_norm


def test_a_new_network_with_widening_bins_expects_next_to_nothing():
    learner = learner_with(loss="histogram", layer_norm=True, dueling=True)
    assert learner.online.q_values(learner.online(*learner.replay.sample().inputs)).abs().max() < 0.5
