"""An Atari model's scores in Gymnasium's own game, through load_agent."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

import gymnasium
import numpy as np

import arcade_dqn


def play(model: str, sticky: float, games: int) -> list[float]:
    agent = arcade_dqn.load_agent(model)
    env = gymnasium.make(agent.card.game.env, frameskip=1, repeat_action_probability=sticky)
    env.reset(seed=0)
    scores = []
    for game in range(games):
        observation, _ = env.reset()
        for _ in range(np.random.default_rng(game).integers(1, 31)):
            observation, *_ = env.step(0)
        agent.reset()
        score, ended, cut_off = 0.0, False, False
        while not (ended or cut_off):
            observation, reward, ended, cut_off, _ = env.step(agent.act(observation))
            score += float(reward)
        scores.append(score)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--games", type=int, default=30)
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as processes:
        plain, sticky = processes.map(play, [options.model] * 2, (0.0, 0.25), [options.games] * 2)
    for name, scores in (("plain", plain), ("sticky", sticky)):
        print(f"{name}: mean {fmean(scores):+.2f}, from {min(scores):+.0f} to {max(scores):+.0f}")


if __name__ == "__main__":
    main()
