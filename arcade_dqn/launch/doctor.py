"""`doctor`: what training will use, and a short proof that it works. It names no folder, user or machine."""

import io
import platform
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from arcade_dqn import __version__, nvidia
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.launch.cores import share_cores
from arcade_dqn.launch.request import make_request
from arcade_dqn.launch.train import train
from arcade_dqn.machine import free_memory, usable_cores
from arcade_dqn.runs import metrics
from arcade_dqn.runs.run_folder import RunFolder

LIBRARIES = ("torch", "numpy", "ale-py", "gymnasium", "opencv-python-headless", "pygame-ce")
LARGEST_DISAGREEMENT = 0.1  # as a share of how far the updates moved the Q-values
TRIAL_STEPS = 20_000


def _version(library: str) -> str:
    try:
        return f"{library} {version(library)}"
    except PackageNotFoundError:
        return f"{library} unknown"


def examine() -> Iterator[str]:
    yield f"Arcade DQN {__version__}, Python {platform.python_version()}, {platform.platform()}"
    yield ", ".join(map(_version, LIBRARIES))
    try:
        yield from _try_it()
    except Exception as error:
        cause = explain(error).replace(str(Path.home()), "~")
        cure = "Try --device cpu. If that fails too, install it afresh, and report all of this text."
        raise ArcadeError(f"Training fails here. {cause} {cure}") from None


def _try_it() -> Iterator[str]:
    from arcade_dqn.agents.dqn import hardware, self_check

    settings, cores = make_request({}).settings, usable_cores()
    workers, threads = share_cores(settings, DEFAULT, cores)
    yield f"CPU: {hardware.cpu_name()}, {cores} cores to use, {free_memory() / 1e9:.1f} GB free"
    for card in nvidia.cards():
        yield f"GPU: {card.name}, compute capability {card.capability or 'unknown'}, driver {card.driver}"
    if problem := hardware.gpu_problem():
        yield f"No GPU is used. {problem}"
    with redirect_stderr(io.StringIO()):
        processor = hardware.choose_processor(settings.hardware)
    yield f"It trains on {processor}. Emulator processes: {workers}. Learner threads: {threads}."
    for name, share in self_check.disagreements(settings, DEFAULT, processor):
        if not share <= LARGEST_DISAGREEMENT:
            raise ArcadeError(
                f"An update {name} differs from the CPU's in float32, by {share:.0%} of its size."
            )
        yield f"An update {name} agrees with the CPU's in float32, to {share:.1%} of its size."
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        run = RunFolder(train(steps=TRIAL_STEPS, minutes=0.5, finalists=0, warmup_steps=0, out=folder))
        reports = [line for line in metrics.read(run.metrics) if isinstance(line, metrics.Status)]
    first, last = reports[0], next(report for report in reports if report.progress >= 1)
    yield f"{DEFAULT.title} trains at {last.step / (last.seconds - first.seconds):,.0f} steps a second."
