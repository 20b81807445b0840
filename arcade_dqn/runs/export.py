"""A run's episodes as a table for a spreadsheet."""

from pathlib import Path

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import atomic_file
from arcade_dqn.runs import metrics
from arcade_dqn.runs.metrics import Episode
from arcade_dqn.runs.run_folder import RunFolder


def export_csv(run: RunFolder, path: Path) -> None:
    """Every cell is a number, so nothing needs quoting."""
    if path.suffix.lower() != ".csv":
        raise ArcadeError(f"Can't write a table as '{path.name}'. End its name in .csv.")
    with atomic_file(path) as file:
        file.write(",".join(Episode.model_fields).encode() + b"\n")
        for line in metrics.read(run.metrics):
            if isinstance(line, Episode):
                file.write(",".join(str(value) for _, value in line).encode() + b"\n")
