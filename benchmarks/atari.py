"""Trains and scores the `atari` preset on a list of games and seeds, and prints the table.

Each result is kept in the work folder, so it goes on where it stopped. Flags that it doesn't know go to
`train`: give each set of them a --work folder of its own.
"""

import argparse
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from queue import Queue
from statistics import fmean, median

import numpy as np
from matplotlib.figure import Figure

from arcade_dqn.envs.atari.twelve import TWELVE
from arcade_dqn.paths import own_command
from arcade_dqn.runs.curves import Curves, moving_mean
from arcade_dqn.runs.run_folder import RunFolder
from benchmarks.race import PEERS, Result, race_peer, run_watched


def measure(run: RunFolder, flags: list[str], episodes: int, cores: list[int]) -> Result:
    kept = run.path.with_suffix(".json")
    if not kept.exists():
        shutil.rmtree(run.path, ignore_errors=True)
        command = ["taskset", "-c", ",".join(map(str, cores)), *own_command()]
        seconds, memory = run_watched([*command, "train", "--headless", f"--out={run.path}", *flags])
        scoring = [*command, "eval", str(run.path), f"--episodes={episodes}", "--json"]
        scores = json.loads(subprocess.check_output(scoring))["scores"]
        status = run.status()
        assert status
        result = {"flags": flags, "seconds": seconds, "steps": status.step, "memory": max(memory)}
        curve = np.transpose(Curves.of(run).scores("seconds")).tolist()
        kept.write_text(json.dumps(result | {"scores": scores, "episodes": curve}))
    result = json.loads(kept.read_text())
    if result["flags"] != flags:
        raise SystemExit(f"{kept} was made with {' '.join(result['flags'])}. Give another --work folder.")
    return result


def share_of_dqn(game: str, score: float) -> float:
    published = TWELVE[game].scores
    return (score - published["random"]) / (published["DQN"] - published["random"])


def table(results: dict[str, list[Result]]) -> str:
    rows = [
        "| Game | Random | Human | DQN | Ours, by seed | Share of DQN | Steps | Memory |",
        "|---" + "|--:" * 7 + "|",
    ]
    shares, past_human = [], 0
    for game, runs in results.items():
        means = [fmean(run["scores"]) for run in runs]
        cells = [game, "", "", "", " / ".join(f"{mean:,.1f}" for mean in means), ""]
        if facts := TWELVE.get(game):
            shares.append(share_of_dqn(game, fmean(means)))
            past_human += fmean(means) >= facts.scores["human"]
            cells[:4] = facts.title, *(f"{score:,.1f}" for score in facts.scores.values())
            cells[5] = f"{shares[-1]:.2f}"
        cells += (
            f"{fmean(run['steps'] for run in runs):,.0f}",
            f"{max(run['memory'] for run in runs):,.0f} MB",
        )
        rows.append(f"| {' | '.join(cells)} |")
    if shares:
        reached = f"DQN's score on {sum(share >= 1 for share in shares)} of {len(shares)}"
        rows += "", f"Median {median(shares):.2f}. It reaches {reached}, and the human's on {past_human}."
    return "\n".join(rows)


def figure(results: dict[str, list[Result]]) -> Figure:
    rows = -(-len(results) // 4)
    drawing = Figure(figsize=(11, 2.3 * rows + 0.4), layout="constrained")
    for place, (game, runs) in enumerate(results.items(), 1):
        axes, facts = drawing.add_subplot(rows, 4, place), TWELVE.get(game)
        axes.set_title(facts.title if facts else game, fontsize=10)
        for run in runs:
            seconds, scores = np.reshape(run["episodes"], (-1, 2)).T
            axes.plot(seconds / 60, moving_mean(scores, 20), color="C0")
            axes.plot(run["seconds"] / 60, fmean(run["scores"]), "o", color="C0")
        if facts:
            axes.axhline(facts.scores["DQN"], color="C1", linestyle="--")
    drawing.supxlabel(
        "Minutes. Line: mean of the last 20 training games. Dot: games after training. Dashes: DQN.",
        fontsize=10,
    )
    return drawing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--roms", nargs="+", default=list(TWELVE))
    parser.add_argument("--seeds", type=int, nargs="+", default=[101])
    parser.add_argument("--scored", type=int, default=30, help="games that each run's best model plays")
    parser.add_argument("--at-once", type=int, default=1, help="runs that share out the cores")
    parser.add_argument("--peer-minutes", type=float, default=0, help="race Stable-Baselines3 too")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/atari"))
    options, flags = parser.parse_known_args()
    options.work.mkdir(parents=True, exist_ok=True)
    free_cores: Queue[list[int]] = Queue()
    for share in np.array_split(sorted(os.sched_getaffinity(0)), options.at_once):
        free_cores.put(share.tolist())

    def one(game: str, seed: int) -> Result:
        cores, run = free_cores.get(), RunFolder(options.work / f"{game}-{seed}")
        try:
            return measure(
                run, ["--preset=atari", f"--env={game}", f"--seed={seed}", *flags], options.scored, cores
            )
        finally:
            free_cores.put(cores)

    with ThreadPoolExecutor(options.at_once) as threads:
        jobs = {game: [threads.submit(one, game, seed) for seed in options.seeds] for game in options.roms}
    results = {game: [job.result() for job in runs] for game, runs in jobs.items()}
    (options.work / "atari.md").write_text(table(results) + "\n")
    figure(results).savefig(options.work / "atari.png", dpi=90)
    print(table(results))
    for game, kind in product(options.roms, PEERS if options.peer_minutes else ()):
        peer = race_peer(options.work, options.peer_minutes, kind, rom=game)
        print(f"{game}: {peer['name']} scores {peer['sticky']:,.1f} after {peer['steps']:,} steps.")


if __name__ == "__main__":
    main()
