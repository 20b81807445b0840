#!/usr/bin/env python3
"""Sets Arcade DQN up in .venv, with nothing but Python, and runs it.

python3 run.py              open the app
python3 run.py ARGUMENTS    any arcade-dqn command, such as: train --headless
python3 run.py test         the tests; further arguments go to pytest
"""

from __future__ import annotations

import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
TORCH = "torch==2.13.0"
TORCH_BUILDS = "https://download.pytorch.org/whl"


def has_nvidia_card() -> bool:
    tool = shutil.which("nvidia-smi")
    return tool is not None and b"GPU 0" in subprocess.run([tool, "-L"], capture_output=True).stdout


def torch_request(platform: str, nvidia: bool) -> list[str]:
    """PyPI's torch brings gigabytes of CUDA on Linux, and none on Windows, whatever the machine has."""
    if platform == "linux" and not nvidia:
        return [f"{TORCH}+cpu", "--no-deps", "--index-url", f"{TORCH_BUILDS}/cpu", "--retries", "1"]
    if platform == "win32" and nvidia:
        return [TORCH, "--no-deps", "--index-url", f"{TORCH_BUILDS}/cu130"]
    return [TORCH]


def make_environment() -> None:
    has_ensurepip = importlib.util.find_spec("ensurepip") is not None
    venv.create(VENV, with_pip=has_ensurepip, symlinks=os.name != "nt")
    if not has_ensurepip:  # Ubuntu's Python comes without it. A pip wheel can install itself.
        with urllib.request.urlopen("https://pypi.org/pypi/pip/json") as answer:
            wheel = next(file for file in json.load(answer)["urls"] if file["filename"].endswith(".whl"))
        saved, _ = urllib.request.urlretrieve(wheel["url"], VENV / wheel["filename"])
        subprocess.run([PYTHON, f"{saved}/pip", "install", "--quiet", saved], check=True, stdout=sys.stderr)


def set_up(extras: str) -> None:
    """Does nothing when this was done before, for the same dependencies in the same place."""
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()[:16]
    stamps = {wanted: VENV / f"ready-{recipe}{wanted}" for wanted in (extras, "[dev]")}
    if any(stamp.exists() for stamp in stamps.values()):
        return
    print("Setting up in .venv. This takes a few minutes, once.", file=sys.stderr)
    if not any(VENV.glob("ready-*")):
        make_environment()
    for request in (torch_request(sys.platform, has_nvidia_card()), ["--editable", f".{extras}"]):
        subprocess.run([PYTHON, "-m", "pip", "install", *request], check=True, cwd=ROOT, stdout=sys.stderr)
    stamps[extras].touch()


def main(arguments: list[str]) -> int | str:
    if sys.version_info < (3, 11):  # noqa: UP036
        return "Arcade DQN needs Python 3.11 or newer."
    testing = arguments[:1] == ["test"]
    try:
        set_up("[dev]" if testing else "")
    except (subprocess.CalledProcessError, OSError) as error:
        return f"Setting up failed: {error}\nCheck the network and the disk, then run this again."
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    command = [PYTHON, "-P", "-m", "arcade_dqn", *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(PYTHON, command)  # so that Ctrl-C and SIGTERM reach the trainer itself


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
