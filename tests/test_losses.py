import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import tensor

from arcade_dqn.agents.dqn import losses
from arcade_dqn.agents.dqn.bins import EvenBins, WideningBins
from arcade_dqn.settings.run import Settings
from arcade_dqn.training.clock import Clock
from arcade_dqn.training.schedules import Schedules

NO, YES = False, True


@pytest.mark.parametrize(
    ("terminal", "counted", "expected"),
    [
        ([NO, NO, NO], [YES, YES, YES], (1 + 0.5 * 2 + 0.25 * 4, 0.125)),
        ([NO, YES, NO], [YES, YES, YES], (1 + 0.5 * 2, 0)),  # a point ends the return
        ([NO, NO, YES], [YES, YES, NO], (1 + 0.5 * 2, 0.25)),  # a time limit does not
        ([YES, NO, NO], [YES, NO, NO], (1, 0)),
    ],
)
def test_n_step_return(terminal, counted, expected):
    found = losses.n_step_return(tensor([[1.0, 2, 4]]), tensor([terminal]), tensor([counted]), gamma=0.5)
    assert tuple(map(float, found)) == expected


def test_shortfall_is_zero_for_the_best_action():
    assert losses.shortfall(tensor([[1.0, 4], [1, 4]]), tensor([0, 1])).tolist() == [3, 0]


def test_huber_and_squared():
    q, targets = tensor([0.0, 0]), tensor([0.5, 3])
    assert losses.regression_loss(q, targets, "huber").tolist() == [0.125, 2.5]
    assert losses.regression_loss(q, targets, "squared").tolist() == [0.25, 9]


@given(st.floats(-0.8, 0.8))
def test_histogram_loss_pulls_the_mean_to_the_target(target):
    bins, logits = EvenBins(31, 1.1), torch.zeros(1, 31, requires_grad=True)
    loss = losses.cross_entropy(logits, bins.histogram(tensor([target])))
    loss.backward()
    wanted = 1 / 31 - logits.grad[0]  # the gradient of cross-entropy is predicted minus wanted
    assert loss.item() == pytest.approx(math.log(31))
    assert (wanted @ bins.centres).item() == pytest.approx(target, abs=1e-3)


@pytest.mark.parametrize("bins", [EvenBins(5, 1), WideningBins(5)])
def test_a_target_beyond_the_bins_is_still_a_histogram(bins):
    assert bins.histogram(bins.clamp(tensor([-1e6, 1e6]))).sum(1).tolist() == pytest.approx([1, 1])


@given(st.floats(-1000, 1000))
def test_widening_bins_keep_any_value(target):
    bins = WideningBins(43)
    shares = bins.histogram(tensor([target]))[0]
    assert shares.min() >= 0 and float(shares @ bins.centres) == pytest.approx(target, rel=0.01, abs=1e-4)


def test_a_forbidden_action_is_never_the_best():
    q = losses.allowed(tensor([[9.0, 4, 2]]), tensor([[NO, YES, YES]]))
    assert q.argmax() == 1 and losses.shortfall(q, tensor([2])) == 2


def test_schedules_stretch_to_the_budget():
    values = {"steps": 1000, "episodes": 10, "epsilon_end": 0.2, "learning_rate": 0.1, "anneal_share": 0.5}
    settings = Settings.from_flat(values | {"gamma": 0.8, "late_gamma": 0.9, "late_steps": 100})
    schedules = Schedules(settings.learning, settings.exploration)
    assert Clock(settings.budget, False, 0).progress(step=100, episodes=3) == 0.3
    assert schedules.at(0.1, 100).epsilon == pytest.approx(0.6)
    rates = [schedules.at(progress, 0).learning_rate for progress in (0, 0.5, 0.75, 1)]
    assert rates == pytest.approx([0.1, 0.1, 0.05, 0.003])
    assert [schedules.at(0, step).gamma for step in (0, 100, 150, 999)] == pytest.approx(
        [0.8, 0.8, 0.85, 0.9]
    )


def test_a_slow_start_uses_up_no_schedule():
    clock = Clock(Settings.from_flat({"minutes": 1}).budget, has_finals=False, started=0)
    clock.idle_seconds = 37.5
    assert [clock.progress(0, 0, seconds) for seconds in (37.5, 47.5, 57.5)] == [0, 0.5, 1]
