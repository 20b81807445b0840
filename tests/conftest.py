import os
import random
import signal
import subprocess
import time

import matplotlib
import numpy as np
import pytest
from hypothesis import settings

import arcade_dqn
from arcade_dqn.cli.main import main
from arcade_dqn.launch.request import make_request
from arcade_dqn.paths import own_command

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")
os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # or each process would search for fonts anew

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job is started deaf to Ctrl-C

# A Pong run that takes a second or two.
TINY = {
    "games": 4,
    "hidden": "16",
    "batch_size": 16,
    "warmup_steps": 100,
    "replay_size": 1000,
    "max_episode_steps": 100,
    "snapshots": 3,
    "workers": 0,
    "device": "cpu",
}
TINY_FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in TINY.items()]


def settings_for(values):
    return make_request(values).settings


# A student's own game, with actions that start below zero and an observation that can't all be used.
CORRIDOR = """
import gymnasium, numpy as np
from gymnasium.spaces import Dict, Discrete, Sequence

print("Welcome to the corridor!")

class Corridor(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}
    observation_space = Dict(place=Discrete(6), diary=Sequence(Discrete(6)))
    action_space = Discrete(3, start=-1)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return {"place": 0, "diary": ()}, {}

    def step(self, action):
        self.place = max(0, self.place + action)
        return {"place": self.place, "diary": ()}, float(self.place == 5), self.place == 5, False, {}

    def render(self):
        return np.full((20, 60, 3), 40 * self.place, np.uint8)

gymnasium.register("Corridor-v0", Corridor, max_episode_steps=10)
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real user's files."""
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for kind in ("DATA", "CONFIG", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for folder in ("Desktop", "Videos", "Pictures", "Documents"):
        monkeypatch.setenv(f"XDG_{folder.upper()}_DIR", str(home / folder))
    return home


@pytest.fixture(autouse=True)
def same_luck(monkeypatch):
    """The window deals new games and seeds each time. A test gets the same ones each time."""
    random.seed(0)
    seeded = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: seeded(0 if seed is None else seed))


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Puts a driver's tool on the path, which lists these cards."""
    tool = tmp_path / "bin" / "nvidia-smi"
    tool.parent.mkdir()
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")

    def install(*cards):
        tool.write_text("#!/bin/sh\n" + "".join(f"echo '{card}'\n" for card in cards))
        tool.chmod(0o755)

    return install


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """Shared, so copy it before changing it."""
    return arcade_dqn.train(out=tmp_path_factory.mktemp("shared") / "tiny", steps=1200, **TINY)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail plainly, and returns its message."""

    def run(*arguments):
        code, out, err = cli(*arguments)
        assert code == 2 and not out and 1 <= len(err.splitlines()) <= 2, err
        return err

    return run


@pytest.fixture
def spawn():
    started = []

    def start(*arguments, **options):
        command = [*own_command(), *map(str, arguments)]
        started.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stderr.close()


@pytest.fixture
def open_app():
    from user import User  # pygame reads its drivers, set above, when it is imported

    users = []

    def open_again():
        if users:
            users[-1].window.shut_down()
        users.append(User())
        return users[-1]

    yield open_again
    for user in users:
        for job in user.window.jobs:
            job._process.kill()
            job._process.wait()
    users[-1].window.shut_down()


@pytest.fixture
def user(open_app):
    return open_app()


def wait_until(condition, seconds=120, meanwhile=lambda: time.sleep(0.02)):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        meanwhile()
