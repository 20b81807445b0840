"""What the scripted teacher's choices teach, judged by the true rewards that the agent never saw."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import arcade_dqn
from arcade_dqn.envs.bananas.game import NUMBERS
from arcade_dqn.envs.pong.cartridge import BALL_SPEED_X, BALL_X
from arcade_dqn.runs.library import bundled_model
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.teaching.choices import Choices, foreseen

LESSONS: dict[str, dict[str, Any]] = {
    "yellow": {"preset": "teach-banana", "teacher": "score"},
    "blue": {"preset": "teach-banana", "teacher": "opposite"},
    "win": {"preset": "teach-pong", "teacher": "score"},
    "rally": {"preset": "teach-pong", "teacher": "rally", "start_from": "champion"},
}
RALLY_GAMES, RALLY_FRAMES = 6, 12_000


def bananas_eaten(model: Path, games: int = 100) -> tuple[float, float]:
    """Yellow and blue ones in a game. Two of different colours in one step cancel out."""
    agent, env, rewards = arcade_dqn.load_agent(model), gymnasium.make(NUMBERS), []
    for game in range(games):
        (observation, _), over = env.reset(seed=game), False
        agent.reset()
        while not over:
            observation, reward, _, over, _ = env.step(agent.act(observation))
            rewards.append(float(reward))
    return np.maximum(rewards, 0).sum() / games, -np.minimum(rewards, 0).sum() / games


def returns_a_rally(model: Path | str, sticky: float) -> float:
    """A rally that is still going when its game is cut off counts as ended there."""
    agent = arcade_dqn.load_agent(model)
    env: Any = gymnasium.make("ALE/Pong-v5", frameskip=1, repeat_action_probability=sticky)
    returns = rallies = 0
    for game in range(RALLY_GAMES):
        observation, _ = env.reset(seed=game)
        for _ in range(1 + 5 * game):
            observation, *_ = env.step(0)
        agent.reset()
        was_coming = ended = False
        for _ in range(RALLY_FRAMES):
            observation, reward, ended, _, _ = env.step(agent.act(observation))
            ram = env.unwrapped.ale.getRAM()
            is_coming = ram[BALL_SPEED_X] >= 128
            returns += was_coming and not is_coming and 175 < ram[BALL_X] < 195  # at the agent's paddle
            rallies, was_coming = rallies + (reward != 0), is_coming
            if ended:
                break
        rallies += not ended
    return returns / rallies


def judge(lesson: str, model: Path) -> str:
    if lesson == "win":
        plain, sticky = (arcade_dqn.evaluate(model, 10, sticky).mean for sticky in (0, 0.25))
        return f"score {plain:+.1f}, sticky {sticky:+.1f}"
    if lesson == "rally":
        return f"{returns_a_rally(model, 0):.1f} returns a rally, sticky {returns_a_rally(model, 0.25):.1f}"
    yellow, blue = bananas_eaten(model)
    return f"score {yellow - blue:+.1f}: {yellow:.1f} yellow, {blue:.1f} blue"


def teach(lesson: str, seed: int, minutes: float | None, work: Path) -> str:
    run = RunFolder(work / f"{lesson}-{seed}")
    if not run.exists():
        arcade_dqn.train(**LESSONS[lesson], seed=seed, minutes=minutes, out=run.path)
    status, choices = run.status(), Choices(run.path).standing().values()
    assert status
    result = judge(lesson, run.best)
    return (
        f"{lesson}, seed {seed}: {result}; {len(choices)} scripted choices, {np.mean(foreseen(choices)):.0%} "
        f"predicted; {status.seconds:.0f} s, {status.step:,} steps"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="+", choices=LESSONS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--minutes", type=float, help="default: the preset's")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work"))
    options = parser.parse_args()
    runs = [
        (lesson, seed, options.minutes, options.work) for lesson in options.lessons for seed in options.seeds
    ]
    with ProcessPoolExecutor(options.jobs) as processes:
        for line in processes.map(teach, *zip(*runs, strict=True)):
            print(line, flush=True)
    if "rally" in options.lessons:
        print("champion:", judge("rally", bundled_model("champion")))


if __name__ == "__main__":
    main()
