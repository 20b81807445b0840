"""Games other than Pong, and the classic presets."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import torch
from ale_py import roms
from conftest import TINY

import arcade_dqn
from arcade_dqn.analysis.curves import Curves
from arcade_dqn.config import schedules
from arcade_dqn.config.resolve import resolve
from arcade_dqn.deep.network import QNetwork, blueprint
from arcade_dqn.deep.replay import Replay
from arcade_dqn.envs.catalog import find_env, rom_of, spaces_of
from arcade_dqn.envs.game_group import Steps
from arcade_dqn.envs.pool import GamePool
from arcade_dqn.envs.serving import PATIENCE, Server, awaited_action
from arcade_dqn.launch.request import make_request
from arcade_dqn.play.controls import Controls
from arcade_dqn.play.saliency import SaliencyOverlay
from arcade_dqn.play.solo import show_of
from arcade_dqn.store.model_file import read_card
from arcade_dqn.store.run_folder import RunFolder
from arcade_dqn.training.loop import Loop
from arcade_dqn.training.scoreboard import Scoreboard

SMALL = TINY | {"band_filters": 0}


def test_only_games_that_wait_for_fire_get_it():
    assert awaited_action("breakout") == 1
    assert not any(map(awaited_action, ("pong", "freeway", "seaquest")))
    server = Server("ALE/Breakout-v5", (0, 1, 2, 3))
    pressed = np.array([server(np.array([2, 1 if step == 10 else 3])) for step in range(100)]) == 1
    assert np.argwhere(pressed).tolist() == [[10, 1], [PATIENCE, 0], [PATIENCE + 11, 1]]


@pytest.mark.parametrize("observation", ["pixels", "ram"])
def test_an_untrained_breakout_agent_gets_through_its_five_lives(tmp_path, observation):
    run = arcade_dqn.train(env="breakout", observation=observation, steps=50, out=tmp_path / "run", **SMALL)
    show = show_of(arcade_dqn.load_agent(run), "", seed=0)
    for _ in range(8000):
        show.advance({})
    assert show.now.over and len(arcade_dqn.evaluate(run, episodes=2).scores) == 2


def test_the_bundled_breakout_model_beats_the_human_score_and_can_be_taken_over():
    assert arcade_dqn.evaluate("breakout", episodes=4).mean > 30.5
    show = show_of(arcade_dqn.load_agent("breakout"), "", seed=0, person_plays=True)

    def paddle_after(controls):
        for _ in range(60):
            show.advance({"right": controls})
        return np.flatnonzero(show.now.screen[190, 8:152, 0]).mean()

    assert paddle_after(Controls(x=-1)) < 20 and paddle_after(Controls(x=1)) > 120


@pytest.mark.parametrize(("game", "rows"), [("carnival", 214), ("pacman", 250)])
def test_a_game_with_a_taller_screen_is_seen_whole(tmp_path, game, rows):
    run = RunFolder(arcade_dqn.train(env=game, steps=200, out=tmp_path / "run", **SMALL))
    show = show_of(arcade_dqn.load_agent(run.path), "", seed=0, person_plays=True)
    for _ in range(5):
        show.advance({"right": Controls(x=1)})
    assert run.settings().crop_bottom == rows and SaliencyOverlay()(show).shape == (rows, 160, 3)


def test_every_cartridge_is_a_game_or_is_refused_with_its_cause(refused):
    for rom in roms.get_all_rom_ids():
        if rom in ("combat", "joust", "maze_craze", "warlords"):
            assert "several players" in refused("train", "--headless", "--env", rom)
        else:
            assert rom_of(find_env(rom)) == rom
    assert "has 210 rows" in refused("train", "--headless", "--env", "breakout", "--crop-bottom", 250)


def test_scores_are_not_clipped_though_rewards_are(tmp_path):
    settings = SMALL | {"max_episode_steps": 200, "replay_size": 2000}
    run = RunFolder(arcade_dqn.train(env="space_invaders", steps=1000, out=tmp_path / "run", **settings))
    scores, replay = Curves.of(run).scores("steps")[1], run.checkpoints.load()[0]["loop"]["learner"]["replay"]
    assert scores.max() >= 20 and not (scores % 5).any() and set(replay["rewards"]) == {0, 1}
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
    assert make_request(values).settings.input_offset == 0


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


def test_exploration_waits_for_finds_but_ends_with_the_budget():
    settings = resolve(default_preset="vector")
    scoreboard, no = Scoreboard(settings.model_copy(update={"games": 2})), np.zeros(2, bool)
    for rewards, terminal in (([-1, 0], no), ([-1, 0], no), ([-1, 5], no), ([-1, 5], [True, False])):
        scoreboard.record(Steps(None, np.array(rewards), np.array(terminal), no, no))
    assert scoreboard.finds == 2
    assert [schedules.exploration_spent(settings, 75_000, 0.5, n) for n in (0, 50, 100)] == [0, 0.5, 1]
    assert [schedules.exploration_spent(settings, 75_000, p, 0) for p in (0.75, 1)] == [0.5, 1]
    assert schedules.exploration_spent(settings, settings.epsilon_steps // 10, 0, 900) == 0.1


def test_only_half_of_the_games_repeat_their_random_actions():
    settings = resolve(default_preset="vector")
    loop = Loop(settings, None, SimpleNamespace(action_count=4), None)
    repeated = np.mean([loop._random_actions(np.arange(16)) == 0 for _ in range(1000)], axis=0)
    assert repeated == pytest.approx([0.9 + 0.1 / 4] * 8 + [1 / 4] * 8, abs=0.05)


def test_continuous_actions_are_refused(refused):
    assert "has continuous actions" in refused("train", "--headless", "--env", "Pendulum-v1")


@pytest.mark.parametrize(("preset", "weights"), [("classic", 1_687_206), ("classic-2conv", 10_647_142)])
def test_the_classic_presets_have_their_published_sizes(preset, weights):
    settings = resolve(default_preset=preset)
    spaces = spaces_of(settings.env, settings)
    assert sum(map(torch.numel, blueprint(settings, settings, spaces).parameters())) == weights
    assert Replay.bytes_needed(settings, spaces) < 300e6
    spent = [schedules.exploration_spent(settings, step, 0) for step in (0, 50_000, 200_000)]
    assert [schedules.epsilon(settings, each, 0) for each in spent] == pytest.approx([1, 0.5, 0.1])


@pytest.mark.parametrize("env", ["pong", "breakout"])
def test_the_classic_network_sees_the_background_as_zero(env):
    """A bright, constant input kills its last convolution within 2,000 updates, and it never learns."""
    settings = make_request({"preset": "classic", "env": env}).settings
    network, inputs = QNetwork(settings, settings, spaces_of(settings.env, settings)), []
    network.conv.register_forward_pre_hook(lambda _, given: inputs.extend(given))
    with GamePool(settings, settings, seed=0, workers=0) as pool:
        pool.first_frames()
        pool.send(np.zeros(settings.games, int), np.zeros(settings.games, int))
        frames = torch.from_numpy(pool.receive().frames)
    network(frames.unsqueeze(1).expand(-1, 4, -1, -1), torch.zeros(0))
    assert inputs[0].median() == 0 and 0.5 < inputs[0].max() <= 1


def test_the_published_banana_settings_explore_by_episodes():
    settings = resolve(default_preset="banana")
    epsilons = [schedules.epsilon(settings, 1, episodes) for episodes in (0, 2, 5000)]
    assert epsilons == pytest.approx([1, 0.998001, 0.01])


def test_best_by_episode_keeps_the_highest_moving_mean(tmp_path):
    settings = {"best_by": "episode", "mean_window": 5, "snapshots": 2, "games": 1, "finalists": 0}
    run = RunFolder(arcade_dqn.train(env="cartpole", episodes=60, out=tmp_path / "run", **settings))
    steps, means = Curves.of(run).mean_scores("steps")
    best = read_card(run.best).training
    assert best.score == pytest.approx(means.max()) and best.step in steps
