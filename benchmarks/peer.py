"""Stable-Baselines3's DQN or PPO on an Atari game, with the settings of RL Baselines3 Zoo 2.9.

usage: python -m benchmarks.peer dqn|ppo ROM DEADLINE RESULT.json   (the deadline is a Unix time)
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import ale_py
import gymnasium
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack

from arcade_dqn.machine import usable_cores

ZOO_STEPS = 10_000_000  # its schedules are laid out over this many
GAMES = 20


def games(rom: str, count: int, seed: int, sticky: float = 0.0) -> VecFrameStack:
    rules = {"repeat_action_probability": sticky}
    name = rom.title().replace("_", "")
    return VecFrameStack(make_atari_env(f"{name}NoFrameskip-v4", count, seed, env_kwargs=rules), 4)


def make_model(kind: str, rom: str) -> Any:
    if kind == "dqn":
        return DQN(
            "CnnPolicy", games(rom, 1, 0), seed=0, learning_rate=1e-4, buffer_size=100_000,
            learning_starts=100_000, batch_size=32, train_freq=4, target_update_interval=1000,
            exploration_fraction=0.1, exploration_final_eps=0.01,
        )  # fmt: skip
    return PPO(
        "CnnPolicy", games(rom, 8, 0), seed=0, n_steps=128, n_epochs=4, batch_size=256, vf_coef=0.5,
        ent_coef=0.01, learning_rate=lambda left: 2.5e-4 * left, clip_range=lambda left: 0.1 * left,
    )  # fmt: skip


def main(kind: str, rom: str, deadline: float, result: Path) -> None:
    gymnasium.register_envs(ale_py)
    torch.set_num_threads(usable_cores())
    model = make_model(kind, rom)
    episodes: list[tuple[float, float]] = []

    def on_step(variables: dict[str, Any], _: object) -> bool:
        episodes.extend(
            (time.time(), info["episode"]["r"]) for info in variables["infos"] if "episode" in info
        )
        return time.time() < deadline

    model.learn(ZOO_STEPS, callback=on_step)
    found = {"ended": time.time(), "cpu_seconds": time.process_time(), "steps": model.num_timesteps}
    for name, sticky in (("plain", 0.0), ("sticky", 0.25)):
        # The zoo samples from the policy on Atari; its greedy play is worse this early.
        found[name] = evaluate_policy(
            model, games(rom, GAMES // 2, 100, sticky), GAMES, deterministic=kind == "dqn"
        )[0]
    result.write_text(json.dumps(found | {"episodes": episodes}, default=float))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), Path(sys.argv[4]))
