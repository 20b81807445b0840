"""How long users wait for each command, from the start of its process to the end. Needs a display."""

import subprocess
import sys
import time

from arcade_dqn import paths
from benchmarks.scratch_home import made_up_run, scratch_home

MENU = "from arcade_dqn.app.start import window_on_menu; import os; window_on_menu().tick(); os._exit(0)"


def report(name: str, command: list[str], repeats: int = 1) -> None:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    print(f"| {name} | {sorted(times)[repeats // 2]:.2f} s |", flush=True)


def main() -> None:
    with scratch_home() as home:
        long_run = made_up_run(home / "long", 100_000)
        for n in range(500):
            made_up_run(paths.runs_dir() / f"run-{n}", 200)
        ours = paths.own_command()
        report("`--help`", [*ours, "--help"], 3)
        report("`train --help`", [*ours, "train", "--help"], 3)
        report("The menu is on screen", [sys.executable, "-c", MENU], 3)
        report(
            "`load_agent`, with importing torch",
            [sys.executable, "-c", "import arcade_dqn; arcade_dqn.load_agent()"],
        )
        report("`eval`, 20 games", [*ours, "eval"])
        for kind in ("mp4", "gif"):
            report(f"`record`, 30 s of {kind.upper()}", [*ours, "record", f"--out={home}/clip.{kind}"])
        report("`plot`, 200 episodes", [*ours, "plot", "run-0", f"--out={home}/plot.png"], 3)
        report("`plot`, 100,000 episodes", [*ours, "plot", str(long_run.path), f"--out={home}/plot.png"], 3)
        report(
            "`export`, 100,000 episodes", [*ours, "export", str(long_run.path), f"--out={home}/episodes.csv"]
        )
        report("`games`", [*ours, "games"], 3)
        report("`runs`, 500 of them", [*ours, "runs"], 3)


if __name__ == "__main__":
    main()
