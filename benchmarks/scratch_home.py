"""A throwaway home folder, so that measurements leave the user's own runs and settings alone."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arcade_dqn.launch.request import in_use, make_request
from arcade_dqn.runs.library import bundled_model
from arcade_dqn.runs.metrics import Status
from arcade_dqn.runs.run_folder import RunFolder


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        for kind in ("DATA", "CONFIG", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = f"{home}/{kind.lower()}"
        yield Path(home)


def made_up_run(path: Path, episodes: int) -> RunFolder:
    """A run folder of the right size for timing. Its scores mean nothing."""
    run = RunFolder(path)
    path.mkdir(parents=True)
    run.write_settings(in_use(make_request({}).settings))
    lines = [
        json.dumps({"episode": n, "step": n * 900, "seconds": n / 4, "score": n * 7 % 43 - 21})
        for n in range(episodes)
    ]
    status = Status(
        state="finished", step=episodes * 900, seconds=episodes / 4, episodes=episodes, progress=1
    )
    run.metrics.write_text("\n".join([*lines, status.model_dump_json(), ""]))
    shutil.copy(bundled_model("pong"), run.best)
    return run
