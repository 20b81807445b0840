"""A user's own network, loss, reward, game and agent."""

import shutil
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest
import torch
from conftest import TINY
from test_oracle import OneUpdate

import arcade_dqn
from arcade_dqn import ArcadeError, own_code, paths
from arcade_dqn.agents import own_networks
from arcade_dqn.app.scenes.models import ModelsScene
from arcade_dqn.envs.history import History
from arcade_dqn.runs import library
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from examples.agent import Balancer
from examples.game import heavy_pole

EXAMPLES = Path(__file__).parent.parent / "examples"
NETWORK, LOSS = f"{EXAMPLES}/network.py:Residual", f"{EXAMPLES}/loss.py:cautious"
BRIEF = {"env": "CartPole-v1", "steps": 1500, "device": "cpu"}


@pytest.fixture(autouse=True)
def new_process():
    """Forgets the code that has been given, as a new command would."""

    def forget():
        own_code._given.clear()
        own_networks.offered.clear()

    yield forget
    forget()


def test_the_example_network_and_loss_learn_in_the_example_game(tmp_path):
    run = arcade_dqn.train(env=heavy_pole, network=NETWORK, loss=LOSS, steps=25_000, out=tmp_path / "run")
    assert arcade_dqn.evaluate(run, episodes=10).mean > 100  # at random it is about 20
    assert str(EXAMPLES) not in read_card(run / "best.safetensors").model_dump_json()


def test_a_model_never_runs_code_that_was_not_named(tmp_path, cli, refused, new_process):
    mine, mark = tmp_path / "mine.py", tmp_path / "it ran"
    mine.write_text((EXAMPLES / "network.py").read_text())
    run = arcade_dqn.train(network=f"{mine}:Residual", out=tmp_path / "run", **BRIEF)
    mine.write_text(f"{mine.read_text()}\nopen({str(mark)!r}, 'w').close()")
    new_process()
    for command in (["eval"], ["watch"], ["record", "--out", tmp_path / "a.gif"]):
        assert "--network mine.py:Residual" in refused(*command, run)
    paths.named_code_file().unlink()  # as on someone else's machine
    assert "--network mine.py:Residual" in refused("train", "--headless", "--resume", run, "--steps=2000")
    assert "--network mine.py:Residual" in refused("train", "--headless", "--config", run / "config.toml")
    assert not mark.exists()

    renamed = shutil.copy(mine, tmp_path / "Alex's net.py")
    assert cli("eval", run, "--episodes=2", "--network", f"{renamed}:Residual")[0] == 0
    mine.write_text(mine.read_text().replace("hidden + self", "hidden - self"))
    new_process()
    assert "other Q-values" in refused("eval", run, "--network", f"{mine}:Residual")


def test_own_code_goes_through_a_sweep_a_resume_and_the_window(tmp_path, cli, new_process, user):
    flags = ["--env", f"{EXAMPLES}/game.py:heavy_pole", "--network", NETWORK, "--steps=1200", "--workers=1"]
    assert cli("sweep", "--out", tmp_path / "s", "--seeds", 0, "--vary", "loss", LOSS, *flags)[0] == 0
    (run,) = map(RunFolder, (tmp_path / "s").iterdir())
    assert run.name == "loss=loss.cautious_seed=0"
    new_process()
    assert cli("train", "--headless", "--resume", run.path, "--steps=1500", "--workers=0")[0] == 0
    new_process()
    user.window.push(ModelsScene(user.window, library.add_run(run).best))
    user.wait_for(lambda: user.scene.preview.match)
    assert run.status().step >= 1500 and user.scene.preview.agent.card.game.env == "own/heavy_pole-v0"


def test_classes_and_lambdas_of_a_notebook_work_with_workers_and_resume(tmp_path):
    class Normed(torch.nn.Sequential):
        def __init__(self, shape, actions):
            layers = (
                torch.nn.LazyLinear(8),
                torch.nn.BatchNorm1d(8),
                torch.nn.Dropout(),
                torch.nn.Linear(8, actions),
            )
            super().__init__(*layers)
            self[0].spare = torch.nn.Parameter(torch.ones(1))  # never used

    own = {"env": lambda: heavy_pole(), "network": Normed, "reward": lambda terminated: -100.0 * terminated}
    run = arcade_dqn.train(steps=1500, workers=1, out=tmp_path / "run", **own)
    arcade_dqn.train(resume=run, steps=2000, workers=0, **own)
    agent, curves = arcade_dqn.load_agent(run / "last.safetensors"), Curves.of(RunFolder(run))
    seen = History(np.ones((1, 1, 4), np.float32), np.zeros((1, 0)))
    assert np.array_equal(agent.policy.q_values(seen), agent.policy.q_values(seen)), "dropout is off at play"
    assert agent.policy.network.own.network[1].running_mean.any()
    assert curves.scores("steps")[1].min() >= 5 > -50 > curves.measured("return", "steps")[1].max()


def test_a_picture_reaches_an_own_network_as_planes(tmp_path):
    def network(shape, actions):
        shapes.add((shape, actions))
        return torch.nn.Sequential(
            torch.nn.Conv2d(shape[0], 2, 3), torch.nn.Flatten(), torch.nn.LazyLinear(actions)
        )

    shapes, small = set(), {name: value for name, value in TINY.items() if name != "hidden"}
    run = arcade_dqn.train(network=network, steps=300, out=tmp_path / "run", **small)
    assert shapes == {((3, 32, 8), 3)} and RunFolder(run).status().loss > 0


@pytest.mark.parametrize("reduced", [torch.mean, torch.clone])
def test_an_own_loss_is_weighted_as_ours_is_whether_or_not_it_takes_the_mean(reduced):
    def gradient(**loss):
        torch.manual_seed(0)
        return OneUpdate(priority_exponent=1, weight_exponent=1, **loss).learner.online.head.bias.grad

    name = own_code.give(lambda q, target: reduced((q - target) ** 2), "loss")
    assert torch.allclose(gradient(loss="own", loss_function=name), gradient(loss="squared"), atol=1e-4)


def test_shaping_teaches_and_the_score_stays_the_games(tmp_path):
    def jump_in(next_observation, reward):
        return 10 * (next_observation == 36 and reward == -100) - 1

    run = arcade_dqn.train("cliff-q", reward=jump_in, max_episode_steps=20, out=tmp_path / "run")
    assert arcade_dqn.evaluate(run / "last.safetensors", episodes=1).mean == -2000


def test_the_example_reward_pays_for_speed(tmp_path):
    reward = f"{EXAMPLES}/reward.py:speed_pays"
    run = arcade_dqn.train(
        env="MountainCar-v0", reward=reward, steps=3500, warmup_steps=10**6, out=tmp_path / "a"
    )
    curves = Curves.of(RunFolder(run))
    assert np.median(curves.scores("steps")[1]) == -200 and curves.largest_reward > 1


NET = "import torch\nclass Mine(torch.nn.Linear):\n    def __init__(self, shape, actions):\n"
MISTAKES = [
    ("network", NET + "        super().__init__(shape[1], actions)", 4, "IndexError"),
    (
        "network",
        NET + "        super().__init__(4, 2)\n    def forward(self, x):\n        return x @ x",
        6,
        "shapes",
    ),
    (
        "network",
        NET + "        super().__init__(4, 2)\n    def forward(self, x):\n        return x",
        5,
        "(2, 2)",
    ),
    ("network", NET + "        super().__init__(4, 3)", 3, "(2, 2)"),
    ("network", "import torch\nclass Mine(torch.nn.Module):\n    def __init__(self): pass", 3, "argument"),
    ("network", "\nclass Mine(:", 2, "SyntaxError"),
    ("loss", "def Mine(q, target):\n    return q.nope()", 2, "nope"),
    ("loss", "\ndef Mine(q, target):\n    return (q - target).detach()", 2, "no gradient"),
    ("loss", "def Mine(q, target):\n    return q[:, None] - target", 1, "for each transition"),
    ("reward", "def Mine(reward):\n    return reward / 0", 2, "ZeroDivisionError"),
    ("reward", "def Mine(reward):\n    pass", 1, "one number"),
    ("reward", "def Mine(state):\n    return 1", 1, "next_observation"),
    ("env", "def Mine():\n    return nope", 2, "NameError"),
]


@pytest.mark.parametrize(("flag", "source", "line", "cause"), MISTAKES)
def test_a_mistake_is_shown_with_its_file_and_line(tmp_path, cli, flag, source, line, cause):
    (file := tmp_path / "slip.py").write_text(source)
    flags = {"env": "CartPole-v1", "steps": 100, flag: f"{file}:Mine"}
    code, _, said = cli("train", "--headless", *(f"--{name}={value}" for name, value in flags.items()))
    assert code == 2 and f"({file}, line {line})" in said and cause in said


def test_settings_that_own_code_would_ignore_are_refused(refused):
    start = "train", "--headless", "--env=CartPole-v1", "--network"
    assert "hidden has no effect" in refused(*start, NETWORK, "--hidden=7")
    assert "can't be histogram" in refused(*start, NETWORK, "--loss=histogram")
    assert "Did you mean 'Residual'" in refused(*start, NETWORK[:-1])
    assert "FILE.py:NAME" in refused(*start, "Residual")


class Wrapped:
    def __init__(self, model):
        agent = arcade_dqn.load_agent(model)
        self.reset, self.act = agent.reset, lambda observation: np.array([agent.act(observation)])


def test_an_agent_from_elsewhere_is_dealt_the_same_games(tmp_path):
    cartpole = arcade_dqn.train(out=tmp_path / "run", **BRIEF)
    for model, env, games in (
        (cartpole, "cartpole", {"episodes": 40}),
        ("qbert", "qbert", {"episodes": 2}),
    ):
        ours = arcade_dqn.evaluate(model, max_episode_steps=500, **games)
        theirs = arcade_dqn.evaluate(Wrapped(model), env=env, max_episode_steps=500, **games)
        assert (theirs.scores, theirs.cut_off) == (ours.scores, ours.cut_off) and len(set(ours.scores)) > 1


def test_the_example_agent_is_scored_and_filmed(tmp_path):
    printed = subprocess.check_output([paths.own_command()[0], EXAMPLES / "agent.py"])
    clip = arcade_dqn.record(Balancer(), tmp_path / "clip.mp4", seconds=1, env="CartPole-v1")
    with av.open(clip) as video:
        assert float(printed) > 450 and len(list(video.decode(video=0))) == 50


def test_a_wrong_agent_is_named():
    class Wild(Balancer):
        def act(self, observation):
            return 2

    with pytest.raises(ArcadeError, match=r"It chose 2, but the actions are Discrete\(2\).*test_own_code"):
        arcade_dqn.evaluate(Wild(), env="cartpole")
    with pytest.raises(ArcadeError, match="Say which game"):
        arcade_dqn.evaluate(Balancer())
    with pytest.raises(ArcadeError, match="neither"):
        arcade_dqn.evaluate(7, env="cartpole")
