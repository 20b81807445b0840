from contextlib import closing

import gymnasium
import numpy as np
import pytest
from conftest import settings_for
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.agents.tabular.value_iteration import ValueIteration
from arcade_dqn.envs.grids import picture as grid_picture
from arcade_dqn.envs.registry import game_of
from arcade_dqn.play.match import Match
from arcade_dqn.runs.run_folder import RunFolder


def exact_values(env, gamma):
    settings = settings_for({"preset": "frozenlake-plan", "env": env})
    game = game_of(settings.game)
    planner = ValueIteration(settings.learner, game, game.spaces(settings.view), seed=0)
    planner.learn(200_000, gamma, learning_rate=0)
    return planner.q


def test_value_iteration_on_sums_that_are_known():
    assert exact_values("CliffWalking-v1", gamma=1)[36].tolist() == [-13, -113, -14, -14]
    assert exact_values("FrozenLake-v1", gamma=1)[0].max() == pytest.approx(14 / 17)


@pytest.mark.parametrize(
    ("preset", "error"),
    [
        ("frozenlake-q", 0.05),
        pytest.param("frozenlake-sarsa", 0.1, marks=pytest.mark.slow),
        ("frozenlake-plan", 1e-4),
    ],
)
def test_the_lake_is_solved_with_nearly_the_exact_values(tmp_path, preset, error):
    run = arcade_dqn.train(preset, out=tmp_path / "run")
    learned = load_file(run / "last.safetensors")["head.weight"].T
    exact = exact_values("FrozenLake-v1", 0.99)
    on_the_way = [0, 4, 8, 9, 10, 13, 14]
    assert learned[on_the_way].max(1) == pytest.approx(exact[on_the_way].max(1), abs=error)
    assert arcade_dqn.evaluate(run, episodes=2000).mean >= 0.7


@pytest.mark.slow
def test_the_large_lake_is_explored_and_solved(tmp_path):
    run = arcade_dqn.train(env="FrozenLake8x8-v1", out=tmp_path / "run")
    assert arcade_dqn.evaluate(run, episodes=500).mean >= 0.7


@pytest.mark.parametrize(("preset", "takes_the_edge"), [("cliff-q", True), ("cliff-sarsa", False)])
def test_on_the_cliff_they_take_their_textbook_paths(tmp_path, monkeypatch, preset, takes_the_edge):
    agent = arcade_dqn.load_agent(run := arcade_dqn.train(preset, out=tmp_path / "run"))
    env = gymnasium.make("CliffWalking-v1")
    path = [env.reset()[0]]
    while path[-1] != 47 and len(path) < 20:
        path.append(env.step(agent.act(path[-1]))[0])
    assert path[-1] == 47 and (path == [36, *range(24, 36), 47]) == takes_the_edge
    assert takes_the_edge or not set(path) & set(range(27, 33))

    written = []
    monkeypatch.setattr(grid_picture.cv2, "putText", lambda picture, text, *_: written.append(text))
    with closing(Match.solo(agent, seed=0)) as match:
        start, last = (match.env.picture.cell(match.now.screen, state) for state in (36, 35))
    arrow = (start == grid_picture.INK).all(2).sum(1)
    upper, lower = np.array_split(arrow[arrow > 0], 2)
    assert upper.sum() > lower.sum() > 0, "an arrow that points up"
    assert last[8, 8, 1] > start[8, 8, 1], "brighter near the goal"
    assert written[35] == "-1.0" and "the cliff" in written
    assert RunFolder(run).status().diagnosis is None


def test_a_table_is_refused_where_it_cannot_work(refused):
    assert "numbered states" in refused("train", "--headless", "--preset", "cliff-q", "--env", "CartPole-v1")
    assert "keeps a table" in refused("train", "--headless", "--learner", "sarsa")
