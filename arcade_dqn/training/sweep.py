"""Seeds times settings, each an ordinary run in a process of its own."""

from __future__ import annotations

import itertools
import re
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arcade_dqn.config.machine import usable_cores
from arcade_dqn.config.resolve import canonical
from arcade_dqn.envs.catalog import rom_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.store.library import Source
from arcade_dqn.store.run_folder import RunFolder
from arcade_dqn.store.training_job import TrainingJob
from arcade_dqn.training.request import Request, check_same_experiment, make_request

MOST_RUNS = 10_000


def plan(
    out: Path, shared: Mapping[str, Any], varied: Mapping[str, Sequence[Any]], config: Source | None
) -> list[Request]:
    """Every run is checked before the first one starts."""
    requests: dict[Path, Request] = {}
    for values in itertools.product(*varied.values()):
        if len(requests) == MOST_RUNS:
            raise ArcadeError(f"A sweep can have {MOST_RUNS:,} runs at most.")
        changes = dict(zip(map(canonical, varied), values, strict=True))
        settings = make_request({**shared, **changes}, config, None, None).settings
        # Named by the checked values, so that 1e-3 and 0.001 are one run.
        words = [
            f"{name}={getattr(settings, name)}"
            for name in sorted(changes, key=lambda name: (name == "seed", name))
        ]
        run = RunFolder(out / "_".join(re.sub(r"[^\w=.,+-]", "", word).rstrip(",") for word in words))
        if run.exists():
            check_same_experiment(run, run.settings(), settings)
        else:
            run.check_is_free()
        requests[run.path] = Request(settings, run, resumed=run.exists())
    return list(requests.values())


def sweep(requests: Sequence[Request], jobs: int = 0) -> list[str]:
    """Runs what is missing, `jobs` at a time. Returns what failed; that doesn't stop the others."""
    waiting = [request for request in requests if not request.is_spent()]
    # An Atari run fills the cores by itself.
    jobs = jobs or (1 if any(rom_of(request.settings.env) for request in requests) else usable_cores())
    print(f"{len(waiting)} of {len(requests)} runs to do, {jobs} at a time.", file=sys.stderr)
    going: list[TrainingJob] = []
    failures = []
    try:
        while waiting or going:
            while waiting and len(going) < jobs:
                settings, run, resumed = waiting.pop(0)
                assert run
                going.append(TrainingJob(settings, run, resumed))
            time.sleep(0.1)
            for job in going:
                job.poll()
                if not job.running:
                    print(f"{job.run.name}: {job.error or 'done'}", file=sys.stderr)
                    failures += [job.run.name] if job.error else []
            going = [job for job in going if job.running]
    finally:  # on Ctrl-C the runs save, and the same sweep goes on with them later
        for job in going:
            job.stop_and_wait()
    return failures
