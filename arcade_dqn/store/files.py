"""Writing files so that a crash leaves the old one or the new one, never half of one."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from arcade_dqn.errors import ArcadeError

FORMAT = 1  # of models, runs and the window's files
PARTIAL = ".partial"


@contextmanager
def atomic_file(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the name `path` only once it is whole and on the disk."""
    scratch = scratch or path.with_name(f".{path.name}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if scratch.is_file():
            scratch.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    return next(path for name in names if not os.path.lexists(path := folder / (name + suffix)))


def check_format(version: object, path: Path) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise ArcadeError(f"{path} is in format {version}, from a newer Arcade DQN. Upgrade to open it.")
    if version != FORMAT:
        raise ArcadeError(f"{path} is damaged: it has no valid format version.")
