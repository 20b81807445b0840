"""Time to a winning Pong agent: Arcade DQN beside Stable-Baselines3's DQN and PPO, on this machine.

Each result is kept in the work folder, so a race that was cut short goes on where it was.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import psutil
from matplotlib.figure import Figure

import arcade_dqn
from arcade_dqn.paths import own_command
from arcade_dqn.runs.curves import Curves, moving_mean
from arcade_dqn.runs.run_folder import RunFolder

PEERS = {"dqn": "Stable-Baselines3 DQN", "ppo": "Stable-Baselines3 PPO"}
WITHOUT_AVX512 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
WITHOUT_AVX512 |= {"NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR", "OPENBLAS_CORETYPE": "Haswell"}
Result = dict[str, Any]


def run_watched(command: list[str]) -> tuple[float, list[float]]:
    """The whole process's seconds, and the MB that it and its children hold, once a second."""
    started, memory = time.time(), []
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            memory.append(sum(each.memory_info().rss for each in [process, *process.children()]) / 1e6)
            process.wait(1)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.time() - started, memory


def race_ours(work: Path, minutes: float, seed: int) -> Result:
    run = RunFolder(work / f"ours-{minutes:g}min-seed{seed}")
    kept = run.path / "result.json"
    if not kept.exists():
        shutil.rmtree(run.path, ignore_errors=True)
        flags = [f"--minutes={minutes}", f"--seed={seed}", f"--out={run.path}"]
        seconds, memory = run_watched([*own_command(), "train", "--headless", *flags])
        status = run.status()
        assert status
        result = {
            "name": f"Arcade DQN, seed {seed}",
            "seconds": seconds,
            "steps": status.step,
            "memory": memory,
        }
        result["episodes"] = np.transpose(Curves.of(run).scores("seconds")).tolist()
        plain = arcade_dqn.evaluate(run.path, episodes=6, sticky=0)  # there are only four different ones
        result["plain"], result["endless"] = plain.mean, plain.cut_off
        result["sticky"] = arcade_dqn.evaluate(run.path, sticky=0.25).mean
        kept.write_text(json.dumps(result))
    return json.loads(kept.read_text())


def race_peer(work: Path, minutes: float, kind: str, core: int | None = None, rom: str = "pong") -> Result:
    kept = work / f"{rom}-{kind}-{minutes:g}min{'' if core is None else '-one-core'}.json"
    if not kept.exists():
        started, raw = time.time(), kept.with_suffix(".raw")
        pinned = [] if core is None else ["taskset", "-c", str(core)]
        _, memory = run_watched(
            [
                *pinned,
                sys.executable,
                "-m",
                "benchmarks.peer",
                kind,
                rom,
                str(started + 60 * minutes),
                str(raw),
            ]
        )
        result = json.loads(raw.read_text())
        result["episodes"] = [(when - started, score) for when, score in result["episodes"]]
        name = PEERS[kind] + ("" if core is None else ", one core")
        kept.write_text(
            json.dumps(result | {"name": name, "seconds": result["ended"] - started, "memory": memory})
        )
    return json.loads(kept.read_text())


def table(ours: list[Result], peers: list[Result]) -> str:
    middle = {key: median(result[key] for result in ours) for key in ("seconds", "steps", "plain", "sticky")}
    middle |= {"name": "**Arcade DQN, median**", "memory": [median(max(result["memory"]) for result in ours)]}
    rows = [
        f"| {r['name']} | {r['seconds']:.0f} s | {r['steps']:,.0f} | {r['steps'] / r['seconds']:,.0f} "
        f"| {r['plain']:+.1f} | {r['sticky']:+.1f} | {max(r['memory']):,.0f} MB |"
        for r in [*ours, middle, *peers]
    ]
    return "\n".join(
        ["| Trainer | Time | Steps | Steps/s | Score | Sticky | Memory |", "|---" + "|--:" * 6 + "|", *rows]
    )


def figure(ours: list[Result], peers: list[Result]) -> Figure:
    drawing = Figure(figsize=(8, 4.2), layout="constrained")
    axes = drawing.subplots()
    teams = {"Arcade DQN": ours} | {peer["name"]: [peer] for peer in peers}
    for n, (team, results) in enumerate(teams.items()):
        for result in results:
            seconds, scores = np.reshape(result["episodes"], (-1, 2)).T
            axes.plot(seconds / 60, moving_mean(scores, 20), color=f"C{n}", alpha=0.6)
        axes.plot(
            [r["seconds"] / 60 for r in results],
            [r["plain"] for r in results],
            "o",
            color=f"C{n}",
            label=team,
        )
    axes.axhline(18, color="grey", linestyle=":")
    axes.set(xlabel="minutes since the process started", ylabel="score", ylim=(-22, 22), xlim=(0, None))
    axes.set_title(
        "Lines: mean of the last 20 training games. Dots: plain games after training.", fontsize=10
    )
    axes.legend(loc="center")
    return drawing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103, 104, 105])
    parser.add_argument("--peer-minutes", type=float, default=30, help="0 leaves the peers out")
    parser.add_argument("--peers-side-by-side", action="store_true", help="both at once, on one core each")
    parser.add_argument("--without-avx512", action="store_true", help="hold every library to AVX2")
    parser.add_argument(
        "--work", type=Path, default=Path("benchmarks/work"), help="gets race.md and race.png"
    )
    options = parser.parse_args()
    if options.without_avx512:
        os.environ.update(WITHOUT_AVX512)
    options.work.mkdir(parents=True, exist_ok=True)

    ours = [race_ours(options.work, options.minutes, seed) for seed in options.seeds]
    kinds = list(PEERS) if options.peer_minutes else []
    cores = sorted(os.sched_getaffinity(0)) if options.peers_side_by_side else [None] * len(kinds)
    with ThreadPoolExecutor(2 if options.peers_side_by_side else 1) as threads:
        peers = list(
            threads.map(
                lambda kind, core: race_peer(options.work, options.peer_minutes, kind, core), kinds, cores
            )
        )
    (options.work / "race.md").write_text(table(ours, peers) + "\n")
    figure(ours, peers).savefig(options.work / "race.png", dpi=110)
    print(table(ours, peers))
    print(f"{sum(result['endless'] for result in ours)} of our plain games fell into an endless rally.")


if __name__ == "__main__":
    main()
