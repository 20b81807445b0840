"""A run's latest checkpoints. If the newest is damaged, the one before it serves."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import PARTIAL, move
from arcade_dqn.runs import migration
from arcade_dqn.runs.archive import DAMAGE, read_archive, write_archive

KEPT = 2


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # An outdated checkpoint is written over, not deleted: Drive would keep it in the trash.
        self._spare = folder / f"spare{PARTIAL}"

    def _newest_first(self) -> list[Path]:
        return sorted(self._folder.glob("step-" + "[0-9]" * 12 + ".zip"), reverse=True)

    def save(self, step: int, state: dict[str, Any]) -> None:
        path = self._folder / f"step-{step:012d}.zip"
        write_archive(path, state, self._spare)
        # Any from further on than this were found damaged when the run was resumed.
        kept = [other for other in self._newest_first() if other <= path][:KEPT]
        for other in self._newest_first():
            if other not in kept:
                move(other, self._spare)

    def load(self) -> tuple[dict[str, Any] | None, list[Path]]:
        """The newest whole state, or None if none was ever saved, and the damaged files passed over."""
        damaged: list[Path] = []
        for path in self._newest_first():
            try:
                return migration.checkpoint(read_archive(path)), damaged
            except DAMAGE:
                damaged.append(path)
        if damaged:
            raise ArcadeError(
                f"Every checkpoint in {self._folder} is damaged, so the run can't go on. "
                "Its models and scores are untouched."
            )
        return None, damaged

    def glance(self) -> dict[str, Any] | None:
        """The newest state without its arrays, which is quick."""
        for path in self._newest_first():
            with suppress(*DAMAGE):
                return migration.checkpoint(read_archive(path, arrays=False))
        return None

    def tidy(self) -> None:
        self._spare.unlink(missing_ok=True)
