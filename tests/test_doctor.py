"""What is said of a GPU, with stand-ins for one."""

import gc
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import pytest
import torch

from arcade_dqn.agents.dqn import cuda_graph, hardware
from arcade_dqn.agents.dqn.learner import DQN
from arcade_dqn.launch import doctor, sweep
from arcade_dqn.settings.run import Hardware

without_a_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="a real GPU")


def test_the_doctor_ends_with_a_speed_and_names_no_folder(cli, home, monkeypatch):
    monkeypatch.setattr(doctor, "TRIAL_STEPS", 1000)
    code, out, _ = cli("doctor")
    assert code == 0 and f"torch {torch.__version__.partition('+')[0]}" in out and "agrees" in out
    assert out.endswith("steps a second.\n") and "/" not in out and not list(home.rglob("*.toml"))


def test_the_doctor_notices_an_update_that_differs(cli, monkeypatch):
    learn, learners = DQN.learn, []

    def astray(learner, step, gamma, learning_rate):
        learners.append(learner)
        learn(learner, step, gamma, learning_rate * (1 if learner is learners[0] else 0.5))

    monkeypatch.setattr(DQN, "learn", astray)
    code, _, err = cli("doctor")
    assert code == 2 and "differs from the CPU's" in err and "--device cpu" in err


@without_a_gpu
@pytest.mark.parametrize(
    ("card", "is_counted", "cure"),
    [("6.1, 580.1, GTX 1060", True, "older build"), ("8.6, 550.54, RTX 3060", False, "Update it to 580")],
)
def test_a_card_that_cannot_be_used_is_explained(nvidia_smi, monkeypatch, capsys, card, is_counted, cure):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    nvidia_smi(f"GPU-a, {card}")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_counted)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert hardware.choose_processor(Hardware()).device.type == "cpu" and cure in capsys.readouterr().err


def test_nothing_is_collected_while_a_graph_is_captured(monkeypatch):
    @contextmanager
    def capturing(*_, **__):
        collects.append(gc.isenabled())
        yield

    collects, stream = [], SimpleNamespace(wait_stream=id)
    fakes = {"CUDAGraph": lambda: SimpleNamespace(replay=int), "graph": capturing, "stream": nullcontext}
    for name, fake in (fakes | {"Stream": lambda: stream, "current_stream": lambda: stream}).items():
        monkeypatch.setattr(torch.cuda, name, fake)
    function = cuda_graph.graphed(int, torch.device("cuda"))
    for _ in range(cuda_graph.WARM_UP_CALLS + 2):
        function()
    assert collects == [False] and gc.isenabled()


def test_a_sweep_spreads_over_the_cards(nvidia_smi, monkeypatch, tmp_path):
    def job(settings, run, resumed, variables):
        cards.append(variables["CUDA_VISIBLE_DEVICES"])
        return SimpleNamespace(poll=int, running=False, run=run, outcome="")

    cards = []
    nvidia_smi("GPU-a, 7.5, 590.2, T4", "GPU-old, 6.1, 590.2, GTX 1060", "GPU-b, 7.5, 590.2, T4")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(sweep, "TrainingJob", job)
    sweep.sweep(sweep.plan(tmp_path, {}, {"seed": range(4)}, None))
    assert cards == ["GPU-a", "GPU-b"] * 2
