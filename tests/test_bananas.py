import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.app.scenes.loading import challenge
from arcade_dqn.envs.bananas import arena, senses
from arcade_dqn.envs.bananas.arena import BACK, FORWARD, LEFT, Arenas
from arcade_dqn.envs.bananas.game import NUMBERS, PIXELS
from arcade_dqn.runs.library import bundled_model
from benchmarks.collector import at_random, collector, mean_score

YELLOW, BLUE = 0, arena.BANANAS - 1


def staged(position=0, **bananas):
    """The agent faces along the real axis, and all other bananas are out of sight behind it."""
    arenas = Arenas(1)
    arenas.reset(0, np.random.default_rng(0))
    arenas.position[:], arenas.heading[:], arenas.bananas[:] = position, 1, -11
    for colour, place in bananas.items():
        arenas.bananas[0, YELLOW if colour == "yellow" else BLUE] = place
    return arenas


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [NUMBERS, PIXELS])
def test_it_is_a_sound_gymnasium_environment(name):
    check_env(gymnasium.make(f"arcade_dqn.envs:{name}", render_mode="rgb_array").unwrapped)


def test_the_rays_on_paper():
    seen = senses.numbers(staged(position=-1 + 9j, yellow=5 + 9j, blue=-1 + 9j + 3 * np.exp(-0.25j * np.pi)))[
        0
    ]
    rays = seen[:35].reshape(7, 5)
    assert rays[3] == pytest.approx([1, 0, 0, 0, 6 / 12]) and rays[1] == pytest.approx([0, 1, 0, 0, 3 / 12])
    assert rays[5] == pytest.approx([0, 0, 1, 0, 3 * 2**0.5 / 12]) and rays[0].tolist() == [0, 0, 0, 1, 1]


def test_the_picture_has_left_on_the_left_and_near_things_large():
    picture = senses.pictures(staged(yellow=2 + 1j, blue=8 - 4j))[0]
    yellow, blue = (np.argwhere((picture == colour).all(2)) for colour in senses.COLOURS[:2])
    assert yellow[:, 1].max() < 16 < blue[:, 1].min() and len(yellow) > 4 * len(blue)


@pytest.mark.parametrize(("colour", "reward"), [("yellow", 1), ("blue", -1)])
def test_a_banana_is_eaten_once_and_grows_elsewhere(colour, reward):
    arenas = staged(**{colour: 1.5})
    assert [arenas.step(np.array([FORWARD]))[0] for _ in range(4)] == [0, reward, 0, 0]
    assert senses.numbers(arenas)[0, 35:] == pytest.approx([15 / 16, 0])


@given(st.integers(0, 999))
def test_one_of_many_arenas_plays_as_it_would_alone_and_stays_inside(seed):
    many, rng = gymnasium.make_vec(NUMBERS, 3), np.random.default_rng(seed)
    many.reset(seed=seed)
    alone = gymnasium.make(NUMBERS).unwrapped
    alone.arenas.restore(0, many.arenas.state(1))
    for actions in rng.choice([FORWARD] * 8 + [LEFT, BACK], (100, 3)):
        observations, rewards, *_ = many.step(actions)
        observation, reward, *_ = alone.step(actions[1])
        assert observation == pytest.approx(observations[1], abs=1e-5) and reward == rewards[1]
        assert observations in many.observation_space
    assert abs(many.arenas.position.view(float)).max() < arena.HALF_SIDE


def test_a_game_is_cut_off_after_300_steps_and_starts_again():
    many = gymnasium.make_vec(NUMBERS, 2)
    many.reset(seed=0)
    endings = np.array([many.step([FORWARD, LEFT])[2:4] for _ in range(601)])
    assert not endings[:, 0].any() and np.flatnonzero(endings[:, 1].all(1)).tolist() == [299, 600]


def test_thirteen_takes_skill():
    assert abs(mean_score(at_random(), 200)) < 0.5 and 15 <= mean_score(collector, 200) <= 18


def test_a_run_resumed_with_two_workers_is_the_same_and_learns(tmp_path):
    steady = {"env": "banana", "anneal_share": 0, "epsilon_steps": 4000, "epsilon_share": 1, "device": "cpu"}
    whole = arcade_dqn.train(steps=7000, out=tmp_path / "whole", **steady)
    halves = arcade_dqn.train(
        resume=arcade_dqn.train(steps=5000, out=tmp_path / "halves", **steady), steps=7000, workers=2
    )
    assert np.array_equal(*(load_file(run / "last.safetensors")["head.weight"] for run in (whole, halves)))
    assert arcade_dqn.evaluate(arcade_dqn.train(resume=whole, steps=30_000), episodes=40).mean > 6


@pytest.mark.slow
def test_it_is_learned_from_the_picture(tmp_path):
    run = arcade_dqn.train(env=PIXELS, steps=50_000, out=tmp_path / "run")
    agent, env = arcade_dqn.load_agent(run), gymnasium.make(PIXELS)
    assert agent.act(env.reset(seed=0)[0]) in range(4) and agent.card.frame_shape == (3, 12, 32)
    assert arcade_dqn.evaluate(run, episodes=32).mean > 4


def test_the_bundled_model_solves_it():
    assert arcade_dqn.evaluate("banana", episodes=100).mean > 13


def test_it_is_played_by_hand_and_waits_for_the_player(user):
    challenge(user.window, bundled_model("banana"))
    match = user.wait_for_game()
    match.rng = np.random.default_rng(1)  # the model scores 5 or less in about one game of eight
    match.restart()
    arenas = match.env.env.unwrapped.arenas
    heading = arenas.heading[0]
    user.wait(160)
    assert arenas.steps[0] == 0
    user.press("left")  # a tap, far shorter than a step
    user.wait(8)
    assert arenas.steps[0] == 1 and np.angle(arenas.heading[0] / heading, deg=True) == pytest.approx(15)
    user.press("space")
    while not match.now.over:
        user.window.tick(40)
    assert not match.seats["right"].person_plays and match.now.right > 5
