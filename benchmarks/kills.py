"""Kills a run of the default preset again and again, then compares it with one that was left alone."""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from arcade_dqn.paths import own_command
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.run_folder import RunFolder


def start(*flags: str) -> subprocess.Popen:
    command = [*own_command(), "train", "--headless", "--device=cpu", *flags]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def kill_once(run: RunFolder, flags: list[str], mid_write: bool) -> bool:
    """Returns whether a checkpoint was left half written."""
    spare = run.path / "checkpoints/spare.partial"
    trainer = start(*([f"--resume={run.path}"] if run.exists() else [f"--out={run.path}", *flags]))
    while not ((status := run.status()) and status.pid == trainer.pid):
        assert trainer.poll() is None, "the run ended early"
        time.sleep(0.02)
    began = time.time()

    def is_being_written() -> bool:
        return any(path.stat().st_mtime > began for path in spare.parent.glob(spare.name))

    while mid_write and not is_being_written():
        time.sleep(0.01)
    time.sleep(0 if mid_write else random.uniform(0, 1.5))
    trainer.kill()
    trainer.wait()
    return is_being_written()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--steps", type=int, default=100_000)
    options = parser.parse_args()
    random.seed(0)
    flags = [f"--steps={options.steps}", "--checkpoint-seconds=0.7"]
    with tempfile.TemporaryDirectory() as work:
        killed, unbroken = RunFolder(Path(work, "killed")), RunFolder(Path(work, "unbroken"))
        half_written, lost = 0, []
        for kill in range(options.kills):
            half_written += kill_once(killed, flags, mid_write=kill % 3 == 2)
            (state, damaged), status = killed.checkpoints.load(), killed.status()
            assert status and not damaged
            lost.append(status.seconds - (state["seconds"] if state else 0))
        print(
            f"{options.kills} kills, {half_written} in mid-write, the last at step {status and status.step}"
        )
        print(f"at most {max(lost):.1f} s lost")
        assert (
            start(f"--resume={killed.path}").wait() == start(f"--out={unbroken.path}", flags[0]).wait() == 0
        )
        ours, theirs = load_file(killed.last), load_file(unbroken.last)
        print(
            "same curve:",
            np.array_equal(Curves.of(killed).scores("steps"), Curves.of(unbroken).scores("steps")),
        )
        print("same weights:", all(np.array_equal(ours[name], theirs[name]) for name in theirs))


if __name__ == "__main__":
    main()
