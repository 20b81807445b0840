import copy

import numpy as np
import pytest
import torch
from conftest import settings_for
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode

import arcade_dqn
from arcade_dqn.agents.dqn.augmentation import Augmentation
from arcade_dqn.agents.dqn.focus import Focus
from arcade_dqn.agents.dqn.hardware import Processor, learning_on
from arcade_dqn.agents.dqn.learner import DQN
from arcade_dqn.agents.dqn.muon import Muon, orthogonal
from arcade_dqn.agents.dqn.network import BandFilters
from arcade_dqn.agents.dqn.optimizer import Optimizer
from arcade_dqn.agents.dqn.policy import NetworkPolicy, weights_of
from arcade_dqn.envs.game import Spaces
from arcade_dqn.envs.history import History
from arcade_dqn.envs.vector import Steps
from arcade_dqn.runs.archive import read_archive, write_archive
from arcade_dqn.settings.run import Settings

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
PLACES = np.eye(4, dtype=np.uint8).reshape(4, 2, 2)


def learner_in_a_corridor(settings):
    """Four places. Action 1 moves on, and pays 1 on reaching the last; action 0 gives up, for nothing."""
    torch.manual_seed(0)
    processor = Processor(torch.device(settings.hardware.device), settings.hardware.precision == "bfloat16")
    learner = DQN(settings.learner, settings.rules, settings.view, Spaces((2, 2), "uint8", (0, 1)), processor)
    rng, place, over = np.random.default_rng(0), 0, True
    for _ in range(600):
        action, restarted = int(rng.random() < 0.9), over
        place = 0 if restarted else place + action
        over = not restarted and (place == 3 or action == 0)
        outcome = ([PLACES[place]], [float(place == 3)], [over], [over], [restarted])
        learner.remember(np.array([action]), Steps(*map(np.array, outcome)))
    return learner


def update(learner, times=1, rate=0.01):
    step = learner.first_update_step + (learner.updates + times) * learner.settings.update_every
    learner.learn(step, gamma=0.8, learning_rate=rate)


def corridor_settings(**changes):
    plain = {"steps": 1, "stack": 1, "hidden": "32", "gamma": 0.8, "learning_rate": 0.01, "target_every": 20}
    return Settings.from_flat(plain | {"replay_size": 1000, "batch_size": 64, "device": "cpu"} | changes)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"double": True},
        {"dueling": True, "layer_norm": True},
        {"n_step": 2},
        {"priority_exponent": 0.6},
        {"loss": "histogram", "value_range": 1.2},
        {"loss": "histogram"},
        {"normalise_observations": True, "normalise_rewards": True},
        {"action_gap": 0.5},
        {"target_every": 1, "target_tau": 0.05},
        {"optimizer": "rmsprop", "loss": "squared", "learning_rate": 0.002},
        {"optimizer": "muon"},
        {"conv": "8x1s1"},
        {"conv": "8x1s1", "conv_norm": True},
        {"band_filters": 4, "band_rows": 1},
        {"precision": "bfloat16"},
    ],
    ids=lambda variant: "+".join(variant) or "plain",
)
def test_each_variant_learns_the_true_values(variant, device):
    learner = learner_in_a_corridor(corridor_settings(**variant, device=device))
    with learning_on(torch.device(device), threads=1, seed=0):
        for number in range(400):
            update(learner, rate=variant.get("learning_rate", 0.01) * min(1, 2 - number / 200))
    q = NetworkPolicy(learner.online.cpu()).q_values(History(PLACES[:3, None], np.zeros((3, 0), np.int64)))
    going_on = np.array([0.64, 0.8, 1])
    if "n_step" in variant:  # the second step is the replay's own, which gives up one time in ten
        going_on[:2] *= 0.9
    assert q[:, 1] == pytest.approx(going_on, abs=0.04)
    # Advantage learning widens the gap by 1 / (1 - action_gap).
    assert q[:, 0] == pytest.approx(-going_on if "action_gap" in variant else 0, abs=0.06)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_the_target_network_stands_still_between_copies(precision):
    learner = learner_in_a_corridor(corridor_settings(target_every=3, precision=precision))
    first = learner.target.head.weight.clone()
    update(learner, 2)
    assert torch.equal(learner.target.head.weight, first)
    update(learner)
    assert torch.equal(learner.target.head.weight, learner.online.head.weight.to(getattr(torch, precision)))


def test_a_soft_target_keeps_moves_that_bfloat16_would_round_away():
    learner = learner_in_a_corridor(corridor_settings(target_every=1, target_tau=0.001, precision="bfloat16"))
    first = learner.target.head.weight.clone()
    update(learner)
    moved = 0.001 * (learner.online.head.weight - first)
    assert torch.allclose(learner.target.head.weight - first, moved, atol=1e-7)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("optimizer", ["adamw", "rmsprop", "muon"])
def test_convolutions_learn_on_from_a_checkpoint_as_if_unbroken(tmp_path, optimizer, device):
    settings = corridor_settings(
        conv="4x2s1", stack=2, optimizer=optimizer, precision="bfloat16", device=device
    )
    unbroken, resumed = learner_in_a_corridor(settings), learner_in_a_corridor(settings)
    update(unbroken, 5)
    write_archive(tmp_path / "checkpoint", unbroken.state())
    update(unbroken, 5)
    resumed.restore(read_archive(tmp_path / "checkpoint"))
    update(resumed, 5)
    assert weights_of(resumed.online)["conv.0.weight"] == pytest.approx(
        weights_of(unbroken.online)["conv.0.weight"], abs=1e-4
    )


def test_the_saved_weights_are_a_running_average():
    learner, seen = learner_in_a_corridor(corridor_settings(target_every=1, average_share=1)), []
    for _ in range(5):
        update(learner)
        seen.append(weights_of(learner.online)["head.bias"])
    assert weights_of(learner.average)["head.bias"] == pytest.approx(np.mean(seen, axis=0), abs=1e-6)


def test_band_filters_see_the_same_at_any_height():
    bands, frames = BandFilters(row_size=6, rows=3, filters=5), torch.zeros(1, 2, 12, 3)
    frames[:, :, 3:5] = torch.rand(2, 2, 3)
    assert torch.allclose(bands(frames), bands(frames.roll(4, dims=2)), atol=1e-6)
    assert not torch.allclose(bands(frames), bands(frames.roll(1, dims=3)), atol=1e-3)


def test_the_focus_sees_the_same_around_the_paddle_at_any_height():
    focus, frames = Focus((1, 64, 3), rows=6), torch.zeros(1, 1, 64, 3)
    frames[0, 0, 20:23, -1], frames[0, 0, 18, 1] = 1, 1
    here, lower, ball_moved = (
        focus(each)[0, : 6 * 3]
        for each in (frames, frames.roll(9, dims=2), frames.clone().index_fill(3, torch.tensor(1), 0))
    )
    assert torch.allclose(here, lower, atol=1e-5) and not torch.allclose(here, ball_moved)


def test_half_of_a_batch_is_upside_down_and_some_of_it_lacks_the_opponent():
    replay = learner_in_a_corridor(corridor_settings(past_actions=1, batch_size=400)).replay
    plain = replay.sample()
    batch = Augmentation((1, 0), 0, torch.device("cpu"))(copy.deepcopy(plain))
    for before, after in ((plain.inputs, batch.inputs), (plain.next_inputs, batch.next_inputs)):
        turned = after.flipped[:, 0]
        assert turned.sum() == 200 and torch.equal(after.frames[turned], before.frames[turned].flip(2))
        assert torch.equal(after.frames[~turned], before.frames[~turned])
        assert torch.equal(after.past_actions != before.past_actions, after.flipped)
    assert torch.equal(batch.actions != plain.actions, turned)

    plain.inputs.frames.fill_(1)
    frames = Augmentation((), 0.3, torch.device("cpu"))(plain).inputs.frames.float()
    assert frames[..., 0].mean() == pytest.approx(0.7, abs=0.06) and frames[..., 1].all()


def pong_like_learner():
    shape = {
        "games": 1,
        "stack": 1,
        "flipped_actions": [1, 0],
        "hidden": "16",
        "double": True,
        "replay_size": 1000,
    }
    shape |= {"normalise_observations": True, "normalise_rewards": True}
    return learner_in_a_corridor(settings_for(shape | {"device": "cpu", "precision": "float32"}))


def test_an_update_never_asks_the_device_for_a_number():
    """On a GPU these would stall the update, and break the capture of its graph."""
    learner, used = pong_like_learner(), set()

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            used.add(function.overloadpacket.__name__)
            return function(*args, **kwargs or {})

    update(learner)
    with Spy():
        update(learner)
    assert "_fused_adamw_" in used
    assert not used & {"_local_scalar_dense", "nonzero", "masked_select", "lift_fresh", "equal"}


def traced(function):
    return make_fx(lambda: function())()


def test_a_recorded_update_replays_like_the_real_one():
    """A CUDA graph repeats the recorded operations and none of the Python. So does this trace."""
    weights = []
    for recorded in (False, True):
        learner = pong_like_learner()
        update(learner)
        if recorded:
            step = traced(learner.update)
        else:
            (step := learner.update)()
        for rate in (0.01, 0.002, 0.005):
            learner.learning_rate.fill_(rate)
            learner.target.head.bias.add_(torch.linspace(0, 1, len(learner.target.head.bias)))
            learner.replay.add(np.array([1]), Steps(PLACES[1:2], np.ones(1), *np.zeros((3, 1), bool)))
            with torch.set_grad_enabled(not recorded):
                step()
        weights.append(learner.online.head.weight.detach())
    assert torch.allclose(*weights, atol=1e-6)


@pytest.mark.parametrize("device", DEVICES)
def test_the_whole_trainer_learns_cartpole(tmp_path, device):
    run = arcade_dqn.train(
        env="cartpole", steps=30_000, out=tmp_path / "run", device=device, precision="float32"
    )
    assert arcade_dqn.evaluate(run, episodes=10).mean > 150  # at random it is about 22


@pytest.mark.parametrize(
    ("kind", "pytorchs"), [("adamw", torch.optim.AdamW), ("rmsprop", torch.optim.RMSprop)]
)
def test_our_optimizers_are_pytorchs(kind, pytorchs):
    torch.manual_seed(0)
    theirs = copy.deepcopy(ours := torch.nn.Linear(50, 1))
    optimizer, reference = (
        Optimizer(kind, ours, torch.tensor(0.01), 0.1),
        pytorchs(theirs.parameters(), 0.01, weight_decay=0.1),
    )
    for inputs in torch.randn(10, 50):
        optimizer.step(ours(inputs).sum())
        reference.zero_grad()
        theirs(inputs).sum().backward()
        reference.step()
    assert torch.allclose(theirs.weight, ours.weight, atol=1e-6)


@pytest.mark.parametrize("shape", [(3, 8), (8, 3)])
def test_muon_keeps_a_gradients_directions_and_evens_their_lengths(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    evened = left.T @ orthogonal(left * torch.tensor([100, 10, 1]) @ right) @ right.T
    assert torch.allclose(evened, torch.eye(3), atol=0.35) and abs(evened - evened.diag().diag()).max() < 1e-3


def test_our_muon_is_pytorchs():
    torch.manual_seed(0)
    theirs = copy.deepcopy(ours := torch.nn.Linear(50, 6))
    first, optimizer = ours.weight.clone(), Muon(ours, torch.tensor(0.01), 0.1, bfloat16=True)
    reference = torch.optim.Muon([theirs.weight], 0.01, weight_decay=0.1, adjust_lr_fn="match_rms_adamw")
    for inputs, wishes in zip(torch.randn(10, 20, 50), torch.randn(10, 20, 6), strict=True):
        optimizer.step((ours(inputs) * wishes).sum())
        reference.zero_grad()
        (theirs(inputs) * wishes).sum().backward()
        reference.step()
    assert (theirs.weight - ours.weight).norm() < 0.03 * (theirs.weight - first).norm()
