#!/usr/bin/env python3
"""Sets Arcade DQN up in .venv, with nothing but Python, and runs it.

python3 run.py              open the app
python3 run.py ARGUMENTS    any arcade-dqn command, such as: train --headless
python3 run.py test         the tests; further arguments go to pytest
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from arcade_dqn import nvidia

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
VERSION = (ROOT / ".python-version").read_text().strip()  # the newest that the emulator is built for
TORCH_BUILDS = "https://download.pytorch.org/whl"
# Libraries have no wheels for a free-threaded build, which adds a "t".
SAY_VERSION = "import sys; print(*sys.version_info[:2], sep='.', end=getattr(sys, 'abiflags', ''))"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def python_in(venv: Path) -> str:
    return str(venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def output_of(*command: str) -> str:
    """Empty if it fails."""
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL, cwd=ROOT).strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def call(*command: str) -> None:
    subprocess.run(command, check=True, cwd=ROOT, stdout=sys.stderr)


def installed_pythons() -> Iterator[str]:
    yield sys.executable
    yield from filter(None, (shutil.which(f"python{VERSION}", path=folder) for folder in os.get_exec_path()))
    yield output_of("py", f"-{VERSION}", "-c", "import sys; print(sys.executable)")  # Windows' launcher


def find_python() -> str:
    """One that is installed, or else one that uv fetches."""
    for python in installed_pythons():
        if python and output_of(python, "-c", SAY_VERSION) == VERSION:
            return python
    say(f"The emulator needs Python {VERSION}. Getting it with uv.")
    with tempfile.TemporaryDirectory() as scratch:
        if not (uv := shutil.which("uv")):
            make_environment(sys.executable, Path(scratch))
            call(python_in(Path(scratch)), "-m", "pip", "install", "--quiet", "uv")
            uv = str(Path(python_in(Path(scratch))).with_name("uv"))
        find = (uv, "python", "find", "--no-project", "--system", VERSION)
        if not output_of(*find):
            call(uv, "python", "install", "--no-bin", VERSION)
        return output_of(*find)


def make_environment(python: str, venv: Path) -> None:
    call(python, "-m", "venv", "--clear", "--without-pip", str(venv))
    if output_of(python_in(venv), "-m", "ensurepip", "--default-pip"):
        return
    # Ubuntu's Python comes without ensurepip. A pip wheel can install itself.
    with urllib.request.urlopen("https://pypi.org/pypi/pip/json") as answer:
        wheel = next(file for file in json.load(answer)["urls"] if file["filename"].endswith(".whl"))
    saved, _ = urllib.request.urlretrieve(wheel["url"], venv / wheel["filename"])
    call(python_in(venv), f"{saved}/pip", "install", "--quiet", saved)


def torch_index(platform: str, has_card: bool) -> str:
    """Empty for PyPI, whose torch brings gigabytes of CUDA on Linux, and none on Windows."""
    if platform == "linux" and not has_card:
        return f"{TORCH_BUILDS}/cpu"
    return f"{TORCH_BUILDS}/cu130" if platform == "win32" and has_card else ""


def install_torch(python: str, index: str) -> bool:
    """Returns whether the index answered. --isolated, or pip's own settings could add other sources."""
    flags = ["--isolated", "--no-deps", "--retries=1", "--timeout=15", f"--index-url={index}"]
    command = [python, "-m", "pip", "install", *flags, "torch"]
    environment = os.environ | {"PIP_CONFIG_FILE": os.devnull}
    return subprocess.call(command, stdout=sys.stderr, env=environment) == 0


def set_up(extras: str) -> None:
    """Does nothing when this was done before, for the same Python, card, folder and dependencies."""
    cards, python, stamp = nvidia.cards(), python_in(VENV), VENV / "ready.json"
    index = torch_index(sys.platform, has_card=any(not card.problem for card in cards))
    made_for = {"python": VERSION, "torch": index, "folder": str(ROOT)}
    needs = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    before = json.loads(stamp.read_text() or "{}") if stamp.is_file() else {}
    fits = before.get("made_for") == made_for and output_of(python, "-c", SAY_VERSION) == VERSION
    if fits and before["needs"] == needs and before["extras"] in (extras, "[dev]"):
        return
    say("Setting up in .venv. This takes a few minutes, once.")
    if not fits:
        for card in cards:
            if card.problem:
                say(card.problem)
        make_environment(find_python(), VENV)
        if index and not install_torch(python, index):
            say("PyTorch's own index doesn't answer, so PyPI's build is used.")
        stamp.write_text(json.dumps({"made_for": made_for, "needs": ""}))  # a broken download goes on
    lazily = ["--no-compile"] * bool(extras)  # tests start sooner; a first run keeps its minutes for learning
    call(python, "-m", "pip", "install", *lazily, "--editable", f".{extras}")
    stamp.write_text(json.dumps({"made_for": made_for, "needs": needs, "extras": extras}))


def main(arguments: list[str]) -> int:
    testing, python = arguments[:1] == ["test"], python_in(VENV)
    try:
        set_up("[dev]" if testing else "")
    except (subprocess.CalledProcessError, OSError) as error:
        say(f"Setting up failed: {error}")
        say(f"It needs the network, room on the disk, and Python {VERSION} or a way to download it.")
        return 1
    if testing:
        # Nothing is compiled yet, so with this set each of the tests' many processes would compile torch.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        return subprocess.call([python, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    command = [python, "-P", "-m", "arcade_dqn", *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(python, command)  # so that Ctrl-C and SIGTERM reach the trainer itself


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
