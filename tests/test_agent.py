"""An agent in somebody's own loop fits its environment, or raises."""

import av
import gymnasium
import numpy as np
import pytest
import threadpoolctl
import torch

import arcade_dqn
from arcade_dqn import ArcadeError
from arcade_dqn.agents.dqn.network import QNetwork
from arcade_dqn.play.video import open_video


@pytest.mark.parametrize("options", [{}, {"full_action_space": True, "obs_type": "grayscale"}], ids=str)
def test_it_fits_itself_to_the_stock_game_and_wins(options):
    env = gymnasium.make("ALE/Pong-v5", **options)
    agent, (observation, _), rewards = arcade_dqn.load_agent("pong", env=env), env.reset(seed=0), []
    while np.count_nonzero(rewards) < 8:
        observation, reward, *_ = env.step(agent.act(observation))
        rewards.append(reward)
    assert sum(rewards) >= 4


@pytest.mark.parametrize(
    ("model", "make", "cause"),
    [
        ("pong", lambda: gymnasium.make("ALE/Breakout-v5"), "plays pong"),
        ("pong", lambda: gymnasium.make("CartPole-v1"), "plays pong"),
        ("pong", lambda: gymnasium.make("ALE/Pong-v5", frameskip=3), "frameskip=1"),
        ("pong", lambda: gymnasium.make("Pong-v4"), r"takes \(2, 5\)"),
        ("pong", lambda: gymnasium.make("ALE/Pong-v5", obs_type="ram"), "RGB screen"),
        ("pong", lambda: gymnasium.make("ALE/Pong-v5", continuous=True), "actions"),
        ("banana", lambda: gymnasium.make("CartPole-v1"), "But env has"),
    ],
)
def test_an_environment_that_it_cannot_fit_is_refused(model, make, cause):
    with pytest.raises(ArcadeError, match=cause):
        arcade_dqn.load_agent(model, env=make())


def test_a_wrapper_that_skips_frames_is_noticed():
    env = gymnasium.wrappers.MaxAndSkipObservation(gymnasium.make("ALE/Pong-v5"), skip=2)
    agent = arcade_dqn.load_agent("pong", env=env)
    with pytest.raises(ArcadeError, match="takes 8"):
        agent.act(env.step(agent.act(env.reset()[0]))[0])


def test_without_env_it_raises_at_what_it_can_tell():
    pong, breakout = (gymnasium.make(f"ALE/{game}-v5").reset()[0] for game in ("Pong", "Breakout"))
    for model, observation, cause in (
        ("pong", breakout, "another game's"),
        ("breakout", pong, "another game's"),
        ("pong", pong / 255, "as bytes"),
        ("pong", (pong, {}), "RGB screen"),
        ("banana", np.full(37, np.nan), "is nan"),
        ("banana", np.zeros(4), "37 numbers"),
    ):
        with pytest.raises(ArcadeError, match=cause):
            arcade_dqn.load_agent(model).act(observation)


def test_it_decides_on_one_thread_and_leaves_the_callers_as_they_were(monkeypatch):
    def threads():
        return [pool["num_threads"] for pool in threadpoolctl.threadpool_info()], torch.get_num_threads()

    agent, inside, forward = arcade_dqn.load_agent("banana"), [], QNetwork.forward
    monkeypatch.setattr(QNetwork, "forward", lambda *given: inside.append(threads()) or forward(*given))
    before = threads()
    agent.act(np.zeros(37))
    assert inside[0][1] == 1 and threads() == before


def test_a_copy_of_the_code_that_computes_otherwise_refuses_the_model(tiny_run, monkeypatch):
    arcade_dqn.load_agent(tiny_run)
    monkeypatch.setattr(
        torch.nn.ReLU, "forward", lambda _, inputs: torch.nn.functional.leaky_relu(inputs, 0.1)
    )
    with pytest.raises(ArcadeError, match="probe"):
        arcade_dqn.load_agent(tiny_run)


def test_what_flickers_is_in_a_gif(tmp_path):
    with open_video(tmp_path / "a.gif", 60, aspect=1, with_sound=False) as video:
        for frame in range(8):
            video.add(np.full((4, 4, 3), 200 * (frame % 2), np.uint8), None)
    with av.open(tmp_path / "a.gif") as clip:
        assert {int(frame.to_ndarray(format="rgb24").mean()) for frame in clip.decode()} == {100}
