"""Seeds times settings, each an ordinary run in a process of its own."""

import itertools
import math
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from arcade_dqn.envs.registry import game_of
from arcade_dqn.errors import ArcadeError, say
from arcade_dqn.launch.cluster import train_on_cluster
from arcade_dqn.launch.cores import may_use_a_gpu, usable_gpus
from arcade_dqn.launch.job import TrainingJob
from arcade_dqn.launch.request import Request, check_same_experiment, make_request
from arcade_dqn.machine import CORES_VARIABLE, usable_cores
from arcade_dqn.runs.library import Source
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.run import without_folders
from arcade_dqn.training.stopping import OWNER_VARIABLE

MOST_RUNS = 10_000


def plan(
    out: Path, shared: Mapping[str, Any], varied: Mapping[str, Sequence[Any]], config: Source | None
) -> list[Request]:
    """Every run is checked before the first one starts."""
    if math.prod(map(len, varied.values())) > MOST_RUNS:
        raise ArcadeError(f"A sweep can have {MOST_RUNS:,} runs at most.")
    requests: dict[Path, Request] = {}
    for values in itertools.product(*varied.values()):
        changes = dict(zip(varied, values, strict=True))
        settings = make_request({**shared, **changes}, config).settings
        # Named by the checked values, so that 1e-3 and 0.001 are one run.
        checked = without_folders(settings.flat())
        checked["loss"] = checked.get("loss_function") or checked.get("loss", 0)
        words = [
            f"{name}={checked.get(name, 0)}".replace(".py:", ".")
            for name in sorted(changes, key=lambda n: (n == "seed", n))
        ]
        run = RunFolder(out / "_".join(re.sub(r"[^\w=.,+-]", "", word).rstrip(",") for word in words))
        if run.path in requests and requests[run.path].settings != settings:
            raise ArcadeError(f"Two different runs would share the folder {run.name}. Sweep them apart.")
        if run.exists():
            check_same_experiment(run, run.settings(), settings)
        else:
            run.check_is_free()
        requests[run.path] = Request(settings, run, resumed=run.exists())
    return list(requests.values())


def sweep(requests: Sequence[Request], jobs: int = 0, ray: str | None = None) -> list[str]:
    """Runs what is missing, `jobs` at a time. Returns what failed; that doesn't stop the others."""
    waiting = [request for request in requests if not request.is_spent()]
    say(f"{len(waiting)} of {len(requests)} runs to do.")
    failures = []
    endings = train_on_cluster(waiting, jobs, ray) if ray and waiting else _train_here(waiting, jobs)
    for name, failure in endings:
        say(f"{name}: {failure or 'done'}")
        failures += [name] if failure else []
    return failures


def _train_here(waiting: list[Request], jobs: int) -> Iterator[tuple[str, str]]:
    gpus = usable_gpus() if any(may_use_a_gpu(request.settings) for request in waiting) else []
    # An Atari run fills the cores by itself.
    is_slow = any(game_of(request.settings.game).is_slow for request in waiting)
    jobs = jobs or (max(1, len(gpus)) if is_slow else usable_cores())
    cores = max(1, usable_cores() // max(1, min(jobs, len(waiting))))
    going: dict[int, TrainingJob] = {}
    try:
        while waiting or going:
            while waiting and len(going) < jobs:
                slot, (settings, run, resumed) = min(set(range(jobs)) - going.keys()), waiting.pop(0)
                variables = {CORES_VARIABLE: str(cores), OWNER_VARIABLE: str(os.getpid())}
                variables |= {"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus else {}
                assert run
                going[slot] = TrainingJob(settings, run, resumed, variables)
            time.sleep(0.1)
            for slot, job in list(going.items()):
                job.poll()
                if not job.running:
                    yield going.pop(slot).run.name, job.outcome
    finally:  # on Ctrl-C the runs save, and the same sweep goes on with them later
        while any(job.running for job in going.values()):
            for job in going.values():
                job.stopping = True
                job.poll()
            time.sleep(0.05)
