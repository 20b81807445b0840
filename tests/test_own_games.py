"""A person's own game learns with the default settings, and a broken one is told so."""

import json
import os
import signal
import time
from pathlib import Path

import av
import gymnasium
import numpy as np
import own_games
import psutil
import pytest
import torch
from conftest import settings_for, wait_until
from gymnasium.spaces import Box, MultiBinary, MultiDiscrete
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn import ArcadeError
from arcade_dqn.envs.gym.actions import Actions
from arcade_dqn.envs.registry import game_of
from arcade_dqn.runs.run_folder import RunFolder

FILE = own_games.__file__


@pytest.fixture
def train(tmp_path):
    def trained(game, steps=5000, settings={}, **arguments):  # noqa: B006
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        return arcade_dqn.train(env=game, env_arg=arguments, steps=steps, out=out, **settings)

    own_games.Thermostat.steps = 0
    return trained


@pytest.mark.parametrize(
    "units", [{}, {"zero": 1.7e9, "prize": 1e5}, {"degree": 1e-6, "prize": 1e-5}], ids=str
)
def test_it_is_learned_in_any_units(train, units):
    run, prize = train("Thermostat-v0", settings={"gamma": 0.5}, **units), units.get("prize", 1)
    agent = arcade_dqn.load_agent(run)
    agent.act(gymnasium.make("Thermostat-v0", **units).reset(seed=0)[0])
    assert arcade_dqn.evaluate(run).mean / prize > 9.5 and 1 < agent.q_values.max() / prize < 2.5


@pytest.mark.parametrize("binary", [True, False])
def test_several_switches_are_learned(train, binary):
    assert arcade_dqn.evaluate(train("Switches-v0", 8000, {"gamma": 0.5}, binary=binary)).mean > 9


@pytest.mark.parametrize(
    ("learner", "by_info"), [("dqn", True), ("dqn", False), ("q-learning", True), ("sarsa", False)]
)
def test_masks_hold_in_training_and_in_play(train, learner, by_info):
    run = train("Buffet-v0", 3000, {"learner": learner}, by_info=by_info)
    assert arcade_dqn.evaluate(run).mean == 12
    env = gymnasium.make("Buffet-v0", by_info=by_info)
    agent = arcade_dqn.load_agent(run, env=env)
    observation, *_, info = env.step(agent.act(*env.reset()))
    assert env.step(agent.act(observation, info))[0] == 12
    if learner == "dqn":
        with pytest.raises(ArcadeError, match="must be told"):
            arcade_dqn.load_agent(run).act(0)


def test_masks_of_several_switches_on_paper():
    def allowed(space, mask):
        actions = Actions(space, "")
        return [actions.value(n).tolist() for n in np.flatnonzero(actions.mask({"action_mask": mask}, None))]

    for mask in ([1, 0, 1, 0, 1], (np.array([1, 0, 1]), np.array([0, 1]))):
        assert allowed(MultiDiscrete([3, 2]), mask) == [[0, 1], [2, 1]]
    assert allowed(MultiBinary(2), np.array([2, 0])) == [[0, 0], [1, 0]]
    with pytest.raises(ArcadeError, match="8,192 possible actions, and the limit is 4,096"):
        Actions(MultiBinary(13), "")


PICTURE = np.random.default_rng(0).integers(256, size=(64, 48, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("picture", "low", "high"),
    [
        (PICTURE / 255, 0, 1),
        (PICTURE.transpose(2, 0, 1).astype(np.float32), 0, 255),
        (PICTURE / 127.5 - 1, -np.inf, np.inf),
        (np.stack([PICTURE] * 4), 0, 255),
        (np.stack([PICTURE.transpose(2, 0, 1)] * 2) / 255, 0, 1),
        (np.dstack([PICTURE] * 4), 0, 255),
    ],
    ids=["floats", "channels first", "unbounded", "stacked", "all three", "stacked last"],
)
def test_a_picture_is_the_same_picture_in_any_layout(monkeypatch, picture, low, high):
    def seen(picture, low, high):
        class Still(gymnasium.Env):
            observation_space, action_space = Box(low, high, picture.shape, picture.dtype), MultiBinary(1)

            def reset(self, **_):
                return picture, {}

            def step(self, _):
                return picture, 0, True, False, {}

        monkeypatch.setitem(
            gymnasium.registry, "Still-v0", gymnasium.envs.registration.EnvSpec("Still-v0", Still)
        )
        settings = settings_for({"env": "Still-v0"})
        return game_of(settings.game).adapter(settings.view).see(picture)

    frame = seen(picture, low, high)
    assert frame.dtype == np.uint8 and (frame.reshape(-1, 3, 32, 32) == seen(PICTURE, 0, 255)).all()


def test_a_game_that_draws_in_floats_is_recorded_and_every_game_is_closed(train, tmp_path):
    run = train("Thermostat-v0", 100)
    before = own_games.Thermostat.opened - own_games.Thermostat.closed
    arcade_dqn.evaluate(arcade_dqn.train(resume=run, steps=200))
    with av.open(arcade_dqn.record(run, tmp_path / "clip.gif")) as clip:
        assert max(frame.to_ndarray(format="rgb24").max() for frame in clip.decode()) > 200
    assert own_games.Thermostat.opened - own_games.Thermostat.closed == before


@pytest.mark.parametrize(
    ("game", "cure"), [("ResetsTheOldWay", "info)"), ("TakesNoSeed", "seed="), ("StepsTheOldWay", "five")]
)
def test_the_old_gym_interface_is_named(refused, home, game, cure):
    said = refused("train", "--headless", "--env", game)
    assert "old Gym interface" in said and cure in said and not list(home.iterdir())


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("no reading", "Number 1 of the observation is nan"),
        ("jackpot", "reward is inf"),
        ("bug", "own_games.py, line"),
    ],
)
def test_a_fault_in_mid_run_is_named_and_the_run_is_kept(train, tmp_path, trouble, cause):
    with pytest.raises(ArcadeError, match=f"Thermostat-v0 .* at step \\d+ .*{cause}"):
        train("Thermostat-v0", trouble=trouble)
    run = RunFolder(tmp_path / "1")
    assert (
        run.status().state == "failed"
        and run.last.exists()
        and run.checkpoints.load()[0]["loop"]["step"] > 400
    )


def test_a_games_prints_stay_out_of_the_results(cli, tmp_path):
    flags = ["--env=Thermostat-v0", "--env-arg=trouble=chatter", "--steps=50"]
    assert cli("train", "--headless", *flags, "--out", tmp_path / "run")[1] == f"{tmp_path / 'run'}\n"
    assert (
        json.loads(cli("eval", tmp_path / "run", "--json")[1])["env"] == "Thermostat-v0 (trouble='chatter')"
    )


def test_a_registered_atari_game_keeps_its_switches():
    settings = settings_for({"env": "BreakoutCatch-v1", "fovea": 0})
    theirs = gymnasium.make("BreakoutCatch-v1")
    theirs.reset(seed=0)
    ours = game_of(settings.game).make_envs(settings.rules, settings.view, 0, [0])._envs[0].ale.cloneState()
    assert (ours.getCurrentMode(), ours.getDifficulty()) == (
        8,
        1,
    ) and theirs.unwrapped.ale.cloneState().getDifficulty() == 1


def test_an_installed_packages_games_are_found_by_their_entry_point(spawn, tmp_path):
    (tmp_path / "arcade_extra.py").write_text(
        "import gymnasium\ndef register():\n"
        "    gymnasium.register('Extra/Lake-v0', 'gymnasium.envs.toy_text:FrozenLakeEnv')"
    )
    (about := tmp_path / "arcade_extra-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: arcade_extra\nVersion: 1")
    (about / "entry_points.txt").write_text("[gymnasium.envs]\nExtra = arcade_extra:register")
    for words in (["train", "--headless", "--env=Extra/Lake-v0", "--steps=50", "--out"], ["eval"]):
        process = spawn(*words, tmp_path / "run", env=os.environ | {"PYTHONPATH": str(tmp_path)})
        assert process.communicate() and process.returncode == 0


def test_two_games_with_one_id_keep_their_own_runs(tmp_path, cli):
    source, runs = Path(FILE).read_text().partition("gymnasium.register")[0], []
    for folder, order in (("left", "1 << action"), ("right", "8 >> action")):
        (tmp_path / folder).mkdir()
        text = source.replace("info = 1 << action", f"info = {order}")
        (tmp_path / folder / "meal.py").write_text(text + "gymnasium.register('Meal-v0', Buffet)")
        runs.append(arcade_dqn.train(env=f"{tmp_path / folder}/meal.py:Meal-v0", steps=3000))
    arcade_dqn.train(resume=runs[0], steps=4000)
    assert [arcade_dqn.load_agent(run).act(0) >= 2 for run in runs] == [True, False]
    assert [arcade_dqn.evaluate(run).mean for run in runs] == [12, 12] and str(tmp_path) not in str(
        runs[0].joinpath("best.safetensors").read_bytes()
    )
    assert "Say which" in cli("train", "--headless", "--env", "Meal-v0")[2]
    assert (
        "another module's"
        in cli("train", "--headless", "--resume", runs[0], "--env", f"{tmp_path}/right/meal.py:Meal-v0")[2]
    )
    (tmp_path / "left").rename(tmp_path / "moved")
    assert "which is gone" in cli("eval", runs[0])[2]
    cli("add-games", tmp_path / "moved/meal.py")
    assert arcade_dqn.evaluate(runs[0]).mean == 12


@pytest.mark.parametrize(
    ("workers", "signals", "code"),
    [(0, [signal.SIGINT] * 2, 130), (1, [signal.SIGTERM] * 2, 130), (1, [], 2)],
)
def test_a_second_signal_or_the_budget_ends_a_game_that_hangs(spawn, tmp_path, workers, signals, code):
    flags = [
        "--env",
        f"{FILE}:Thermostat-v0",
        "--env-arg=trouble=hang",
        f"--workers={workers}",
        "--out",
        tmp_path / "run",
    ]
    trainer = spawn("train", "--headless", *flags, "--minutes=9" if signals else "--minutes=0.25")
    assert "hanging\n" in trainer.stderr
    children = psutil.Process(trainer.pid).children()
    for number in signals:
        trainer.send_signal(number)
        time.sleep(0.3)
    assert trainer.wait(60) == code and len(children) == workers and not psutil.wait_procs(children, 5)[1]


def test_a_game_without_an_end_keeps_to_the_budget_and_is_reported_cut_off(train):
    run = train(
        "Thermostat-v0", 20_000, {"max_episode_steps": 10**9, "warmup_steps": 20_000}, trouble="no end"
    )
    assert 20_000 < own_games.Thermostat.steps < 26_000
    assert arcade_dqn.evaluate(run, episodes=3, max_episode_steps=30).cut_off == 3


def test_ctrl_c_saves_and_goes_on_to_the_caller_whose_state_is_left_alone(train, tmp_path, monkeypatch):
    look = own_games.Thermostat.look
    monkeypatch.setattr(
        own_games.Thermostat,
        "look",
        lambda game: look(game) if game.steps != 900 else (signal.raise_signal(2), look(game))[1],
    )
    before = torch.get_rng_state(), torch.get_num_threads(), signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train("Thermostat-v0")
    assert RunFolder(tmp_path / "1").status().state == "stopped" and load_file(
        tmp_path / "1/last.safetensors"
    )
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1:] == (torch.get_num_threads(), signal.getsignal(signal.SIGINT))


def test_a_killed_sweep_takes_its_run_with_it(spawn, tmp_path):
    sweep = spawn("sweep", "--out", tmp_path / "s", "--preset=cliff-q", "--minutes=9", "--seeds=1")
    run = RunFolder(tmp_path / "s/seed=1")
    wait_until(run.status)
    sweep.kill()
    wait_until(lambda: run.status().state == "stopped", seconds=30)
    assert run.checkpoints.load()[0]["loop"]["step"] == run.status().step
