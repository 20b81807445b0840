"""Choosing a run's best model."""

import gymnasium
import numpy as np
import pytest
from safetensors.numpy import load_file

import arcade_dqn
from arcade_dqn.agents.agent import playable
from arcade_dqn.runs.library import bundled_model
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.run import Keeping
from arcade_dqn.training.finals import Finals, clear_winner
from arcade_dqn.training.snapshots import Snapshots


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setenv("ARCADE_DQN_CORES", "1")


def saved(folder, name, skilled, results):
    """Each snapshot is the bundled model, or that model with its weights wiped."""
    snapshots, card = Snapshots(RunFolder(folder), Keeping(finalists=4)), read_card(bundled_model(name))
    for card.training.step, (is_skilled, result) in enumerate(zip(skilled, results, strict=True), 1):
        weights = {layer: values * is_skilled for layer, values in load_file(bundled_model(name)).items()}
        snapshots.save(card, weights, result)
    return snapshots


@pytest.mark.parametrize(("skilled", "winner"), [([False, True, False], 2), ([True, True, True], 3)])
@pytest.mark.parametrize("name", ["champion", "banana"])
def test_the_snapshot_that_can_play_wins_and_of_equals_the_latest(tmp_path, name, skilled, winner):
    finalists = saved(tmp_path, name, skilled, [[3], [2], [1]]).finalists()  # training favours the first
    finals = Finals(finalists, playable(finalists[0])[1], seed=0)
    with finals.games.pool:
        list(finals.play(5000))
    assert read_card(finals.winner()).training.step == winner


@pytest.mark.parametrize(("latest", "best"), [([2, 8, 2, 8], 2), ([1, 2, 1, 2], 1)])
def test_until_the_finals_the_latest_is_best_unless_it_is_clearly_worse(tmp_path, latest, best):
    saved(tmp_path, "banana", [True, True], [[6, 6], latest])
    assert read_card(RunFolder(tmp_path).best).training.step == best


def test_a_lucky_game_does_not_unseat_the_favourite():
    favourite, lucky, better = [5, 5, 5, 5], [25, 1, 1, 1], [6, 6, 7, 6]
    assert clear_winner(np.array([favourite, lucky])) == 0
    assert clear_winner(np.array([favourite, lucky, better])) == 2


@pytest.mark.slow
def test_taxis_best_is_its_best_and_needs_no_mask_to_play(tmp_path):
    run = arcade_dqn.train(env="Taxi-v4", out=tmp_path / "run")
    assert arcade_dqn.evaluate(run, episodes=2000).mean > 7.7
    agent, env = arcade_dqn.load_agent(run), gymnasium.make("Taxi-v4").unwrapped
    assert all(env.action_mask(state)[agent.act(state)] for state in range(1, 500, 20))
