"""The agents that come with the twelve games."""

import gymnasium
import pytest

import arcade_dqn
from arcade_dqn.envs.atari.twelve import TWELVE
from arcade_dqn.envs.registry import game_named
from arcade_dqn.runs import library
from arcade_dqn.runs.model_file import read_card


def test_each_has_a_measured_agent_and_together_they_are_small():
    for rom, facts in TWELVE.items():
        card = read_card(library.find_model(rom))
        assert card.game == game_named(rom).id and card.scores["sticky"] > facts.scores["random"]
    assert sum(path.stat().st_size for path in library.bundled_models().values()) < 20e6


@pytest.mark.parametrize(("rom", "least"), [("asterix", 1500), ("qbert", 3000)])
def test_an_agent_with_a_fovea_plays_well_in_the_stock_game(rom, least):
    """A model's probe can't tell if the fovea's code has changed. Random play makes about 200."""
    env = gymnasium.make(game_named(rom).id.env)
    agent, (observation, _), score = arcade_dqn.load_agent(rom, env=env), env.reset(seed=0), 0
    for _ in range(600):
        observation, reward, *_ = env.step(agent.act(observation))
        score += reward
    assert score >= least
