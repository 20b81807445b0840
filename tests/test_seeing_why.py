"""What a run records of its learning, and what it says when that goes wrong."""

import csv
import re

import numpy as np
import pytest
from conftest import settings_for

import arcade_dqn
from arcade_dqn.app.scenes.training import TrainingScene
from arcade_dqn.envs.vector import Steps
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.diagnosis import diagnose
from arcade_dqn.runs.metrics import Episode, Status
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.training.returns import Returns


def means(rewards, terminal):
    returns, no = Returns(1), np.zeros(1, bool)
    for step, reward in enumerate(rewards, 1):
        over = np.array([step == len(rewards)])
        steps = Steps(no, np.array([reward]), over & terminal, over, no)
        returns.note(np.array([[step, 99, 0]]), np.array([[True, False, True]]), steps, 0.5)
    return returns.take()


def test_the_returns_that_followed():
    assert means([4, 0, 8], terminal=True) == pytest.approx((2, (6 + 4 + 8) / 3))
    assert means([1, 1, 1], terminal=False)[1] == pytest.approx(2), "a time limit ends no return"


def test_a_table_that_has_learned_expects_what_follows(tmp_path, cli):
    run = arcade_dqn.train(
        "cliff-sarsa", epsilon_end=0, eval_share=0.3, tensorboard=True, out=tmp_path / "run"
    )
    curves = Curves.of(RunFolder(run))
    q, returns, (steps, scores) = (
        *(curves.measured(y, "steps")[1] for y in ("q", "return")),
        curves.measured("eval", "steps"),
    )
    assert q[-1] == pytest.approx(returns[-1], abs=1.5) and curves.status.diagnosis is None
    assert scores[-1] == arcade_dqn.evaluate(RunFolder(run).snapshot(int(steps[-1])), episodes=1).mean

    for y, words in (("q", "really followed"), ("eval", "evaluation score"), ("loss", "loss")):
        assert cli("plot", run, "--y", y, "--smooth=3", "--out", tmp_path / "a.svg")[0] == 0
        assert words in (tmp_path / "a.svg").read_text()
    cli("export", run, "--out", tmp_path / "a.csv")
    *_, last = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert float(last["q"]) in q and float(last["return"]) in returns and float(last["eval"]) in scores
    events = b"".join(path.read_bytes() for path in (run / "tensorboard").iterdir())
    assert all(name in events for name in (b"mean_q", b"mean_return", b"eval_score", b"loss"))


def test_evaluation_games_leave_the_learning_as_it_is(tmp_path):
    runs = [
        RunFolder(
            arcade_dqn.train(
                env="cartpole", steps=2500, eval_share=share, device="cpu", out=tmp_path / str(share)
            )
        )
        for share in (0, 0.5)
    ]
    without, examined = map(Curves.of, runs)
    assert np.array_equal(without.scores("steps"), examined.scores("steps"))
    assert len(without.measured("eval", "steps")[0]) == 0 < len(examined.measured("eval", "steps")[0])


RISING, LEVEL = np.linspace(20, 500, 200), np.full(200, 20.0)
CASES = [
    (RISING, 90, {}, None),
    (np.minimum(RISING * 4, 500), 99, {}, None),
    (RISING, 900, {"target_every": 1}, "diverging: it expects 900.*target network"),
    (RISING, -900, {"learning_rate": 0.1}, "diverging.*learning_rate is too high"),
    (LEVEL, 20, {"learning_rate": 1e-7}, "not learning.*learning_rate is too low. Try learning_rate 0.002"),
    (LEVEL, 20, {}, "not learning.*every game pays the same"),
    (np.r_[RISING[::2], RISING[::-2]], 90, {"replay_size": 500}, "getting worse.*replay"),
    (np.minimum(RISING, 60), 2, {"gamma": 0.5}, "stopped learning, at a score of 60.*gamma"),
]


@pytest.mark.parametrize(("scores", "q", "changes", "words"), CASES)
def test_the_diagnosis(tmp_path, scores, q, changes, words):
    curves = Curves(RunFolder(tmp_path), 100)
    curves.add([Episode(episode=n, step=100 * n, seconds=n, score=score) for n, score in enumerate(scores)])
    curves.add(
        [Status(state="running", progress=0.9, epsilon=0.01, mean_q=q, mean_return=80, largest_reward=1)]
    )
    said = diagnose(curves, settings_for({"env": "cartpole"} | changes))
    assert said is None if words is None else re.search(words, said)


def test_a_real_run_that_learns_nothing_says_so(tmp_path, cli, user):
    said = cli(
        "train",
        "--headless",
        "--env=cartpole",
        "--learning-rate=1e-9",
        "--steps=6000",
        "--out",
        tmp_path / "a",
    )[2]
    user.window.push(TrainingScene(user.window, RunFolder(tmp_path / "a")))
    assert "learning_rate is too low" in said and "It is not learning" in " ".join(user.reads())
