"""A run's episodes as a table for a spreadsheet."""

from pathlib import Path

from arcade_dqn.errors import ArcadeError
from arcade_dqn.store.files import write_atomically
from arcade_dqn.store.metrics import Episode, Follower
from arcade_dqn.store.run_folder import RunFolder


def export_csv(run: RunFolder, path: Path) -> None:
    """Every cell is a number, so nothing needs quoting."""
    if path.suffix.lower() != ".csv":
        raise ArcadeError(f"Can't write a table as '{path.name}'. End its name in .csv.")
    episodes = (line for line in Follower(run.metrics).read()[0] if isinstance(line, Episode))
    rows = [Episode.model_fields, *(episode.model_dump().values() for episode in episodes)]
    write_atomically(path, "".join(",".join(map(str, row)) + "\n" for row in rows).encode())
