"""Games other than Pong, and the classic presets."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import torch
from ale_py import roms
from conftest import TINY, settings_for

import arcade_dqn
from arcade_dqn.agents.dqn.network import QNetwork, blueprint
from arcade_dqn.agents.dqn.replay import Replay
from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.atari.fire import PATIENCE, AutoFire
from arcade_dqn.envs.atari.game import rom_of
from arcade_dqn.envs.history import History
from arcade_dqn.envs.live import Controls
from arcade_dqn.envs.pool import Pool
from arcade_dqn.envs.registry import find_game, game_of
from arcade_dqn.envs.vector import Steps
from arcade_dqn.play.match import Match
from arcade_dqn.play.saliency import SaliencyOverlay
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.training.loop import Loop
from arcade_dqn.training.schedules import Schedules
from arcade_dqn.training.scoreboard import Scoreboard


def epsilon(preset, progress, step, **counts):
    settings = settings_for({"preset": preset})
    return Schedules(settings.learning, settings.exploration).at(progress, step, **counts).epsilon


def test_only_games_that_wait_for_fire_get_it():
    assert Cartridge("breakout").survey.waits_for_fire
    assert not any(Cartridge(rom).survey.waits_for_fire for rom in ("pong", "freeway", "seaquest"))
    fire, q = AutoFire(1), np.eye(4)
    pressed = np.array([fire(History(q, q), q[[2, 1 if step == 10 else 3]]) for step in range(100)]) == 1
    assert np.argwhere(pressed).tolist() == [[10, 1], [PATIENCE, 0], [PATIENCE + 11, 1]]


@pytest.mark.parametrize("observation", ["pixels", "ram"])
def test_an_untrained_breakout_agent_gets_through_its_five_lives(tmp_path, observation):
    run = arcade_dqn.train(env="breakout", observation=observation, steps=50, out=tmp_path / "run", **TINY)
    match = Match.solo(arcade_dqn.load_agent(run), "", seed=0)
    for _ in range(8000):
        match.advance({})
    assert match.now.over and len(arcade_dqn.evaluate(run, episodes=2).scores) == 2


def test_the_bundled_breakout_model_beats_the_human_score_and_can_be_taken_over():
    assert arcade_dqn.evaluate("breakout", episodes=2, sticky=0, max_episode_steps=1500).mean > 30.5
    match = Match.solo(arcade_dqn.load_agent("breakout"), "", seed=0, person_plays=True)

    def paddle_after(controls):
        for _ in range(60):
            match.advance({"right": controls})
        return np.flatnonzero(match.now.screen[190, 8:152, 0]).mean()

    assert paddle_after(Controls(x=-1)) < 20 and paddle_after(Controls(x=1)) > 120


@pytest.mark.parametrize(("game", "rows", "fovea"), [("carnival", 214, 0), ("pacman", 250, 28)])
def test_a_game_with_a_taller_screen_is_seen_whole(tmp_path, game, rows, fovea):
    run = RunFolder(arcade_dqn.train(env=game, steps=200, fovea=fovea, out=tmp_path / "run", **TINY))
    match = Match.solo(arcade_dqn.load_agent(run.path), "", seed=0, person_plays=True)
    for _ in range(5):
        match.advance({"right": Controls(x=1)})
    assert fovea or run.settings().view.crop_bottom == rows
    assert SaliencyOverlay()(match).shape == (rows, 160, 3)


def test_every_cartridge_is_a_game_or_is_refused_with_its_cause(refused):
    for rom in roms.get_all_rom_ids():
        if rom in ("combat", "joust", "maze_craze", "warlords"):
            assert "several players" in refused("train", "--headless", "--env", rom)
        else:
            assert rom_of(find_game(rom)["env"]) == rom
    assert "has 210 rows" in refused("train", "--headless", "--env", "breakout", "--crop-bottom", 250)


def test_scores_are_not_clipped_though_rewards_are(tmp_path):
    settings = TINY | {"max_episode_steps": 200, "replay_size": 2000, "clip_rewards": True}
    run = RunFolder(arcade_dqn.train(env="space_invaders", steps=1000, out=tmp_path / "run", **settings))
    scores, replay = Curves.of(run).scores("steps")[1], run.checkpoints.load()[0]["loop"]["learner"]["replay"]
    assert scores.max() >= 20 and not (scores % 5).any()
    assert set(replay["rewards"] + replay["terminal"]) == {0, 1}, "a lost life costs 1"
    assert run.status().points_won is None


class Lamp(gymnasium.Env):
    """A large picture that is lit on the left or the right. Naming the side pays 1."""

    observation_space = gymnasium.spaces.Box(0, 255, (60, 80, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side, self.picture = self.np_random.integers(2), np.zeros((60, 80, 3), np.uint8)
        self.picture[20:40, 40 * self.side :][:, :40, 1] = 200
        return self.picture, {}

    def step(self, action):
        return self.picture.copy(), float(action - 5 == self.side), True, False, {}


def test_pongs_background_is_not_taken_from_another_games_picture():
    values = {"preset": "classic", "env": "BananasPixels-v0", "picture": True, "conv": "8x3s1"}
    assert settings_for(values).learner.network.input_offset == 0


def test_a_users_own_environment_is_learned_from_its_pictures(tmp_path, monkeypatch):
    monkeypatch.setitem(gymnasium.registry, "Lamp-v0", gymnasium.envs.registration.EnvSpec("Lamp-v0", Lamp))
    run = arcade_dqn.train(env="Lamp-v0", steps=2500, replay_size=5000, out=tmp_path / "run")
    assert read_card(run / "best.safetensors").frame_shape == (3, 32, 32)
    assert arcade_dqn.evaluate(run).mean == 1


def test_the_defaults_find_a_goal_that_takes_a_run_up(tmp_path):
    """A fresh random action for each step got there in none of 20,000 games."""
    run = arcade_dqn.train(
        env="mountaincar", steps=20_000, warmup_steps=20_000, epsilon_end=1, finalists=0, out=tmp_path / "run"
    )
    assert Curves.of(RunFolder(run)).scores("steps")[1].max() > -200


def test_exploration_waits_for_surprises_but_ends_with_the_budget():
    scoreboard, no = Scoreboard(games=2, window=1, has_points=False), np.zeros(2, bool)
    for rewards, terminal in (([-1, 0], no), ([-1, 0], no), ([-1, 5], no), ([-1, 5], [True, False])):
        scoreboard.record(Steps(None, np.array(rewards), np.array(terminal), no, no), np.inf)
    assert scoreboard.surprises == 2
    halfway = [epsilon("vector", 0.5, 75_000, surprises=n) for n in (0, 50, 100)]
    assert halfway == pytest.approx([1, 0.505, 0.01])
    assert [epsilon("vector", p, 75_000) for p in (0.75, 1)] == pytest.approx([0.505, 0.01])
    assert epsilon("vector", 0, 4500, surprises=900) == pytest.approx(0.901)


def test_only_half_of_the_games_repeat_their_random_actions():
    loop = Loop(SimpleNamespace(size=16), None, settings_for({"preset": "vector"}).exploration, 4, seed=0)
    loop.history = History(None, None)
    repeated = np.mean([loop._random_actions(np.arange(16)) == 0 for _ in range(1000)], axis=0)
    assert repeated == pytest.approx([0.9 + 0.1 / 4] * 8 + [1 / 4] * 8, abs=0.05)


def test_continuous_actions_are_refused(refused):
    assert "has continuous actions" in refused("train", "--headless", "--env", "Pendulum-v1")


@pytest.mark.parametrize(("preset", "weights"), [("classic", 1_687_206), ("classic-2conv", 10_647_142)])
def test_the_classic_presets_have_their_published_sizes(preset, weights):
    settings = settings_for({"preset": preset})
    dqn, spaces = settings.learner, game_of(settings.game).spaces(settings.view)
    assert sum(map(torch.numel, blueprint(dqn.network, None, settings.view, spaces).parameters())) == weights
    assert Replay.bytes_needed(dqn.replay, spaces) < 300e6
    assert [epsilon(preset, 0, step) for step in (0, 50_000, 200_000)] == pytest.approx([1, 0.5, 0.1])


@pytest.mark.parametrize("env", ["pong", "breakout"])
def test_the_classic_network_sees_the_background_as_zero(env):
    """A bright, constant input kills its last convolution within 2,000 updates, and it never learns."""
    settings = settings_for({"preset": "classic", "env": env})
    game, inputs = game_of(settings.game), []
    network = QNetwork(settings.learner.network, None, settings.view, game.spaces(settings.view))
    network.conv.register_forward_pre_hook(lambda _, given: inputs.extend(given))
    with Pool(game, settings.rules, settings.view, seed=0, workers=0) as pool:
        pool.reset()
        pool.send(np.zeros(pool.size, int))
        frames = torch.from_numpy(pool.receive().frames)
    network(frames.unsqueeze(1).expand(-1, 4, -1, -1), torch.zeros(0))
    assert inputs[0].median() == 0 and 0.5 < inputs[0].max() <= 1


def test_the_published_banana_settings_explore_by_episodes():
    epsilons = [epsilon("banana", min(n / 2500, 1), 0, episodes=n) for n in (0, 2, 5000)]
    assert epsilons == pytest.approx([1, 0.998001, 0.01])
    assert epsilon("banana", 1, 0, episodes=100) == pytest.approx(0.999**2500), "stretched to a short budget"


def test_best_by_episode_keeps_the_highest_moving_mean(tmp_path):
    settings = {"best_by": "episode", "mean_window": 5, "snapshots": 2, "games": 1, "finalists": 0}
    run = RunFolder(arcade_dqn.train(env="cartpole", episodes=60, out=tmp_path / "run", **settings))
    steps, means = Curves.of(run).smoothed("score", "steps")
    best = read_card(run.best).training
    assert best.score == pytest.approx(means.max()) and best.step in steps
