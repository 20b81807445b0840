"""Writing files so that a crash leaves the old one or the new one, never half of one."""

import itertools
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from psutil import WINDOWS
from pydantic import BaseModel

from arcade_dqn.errors import ArcadeError

FORMAT = 2  # of models and runs; runs/migration.py reads the earlier ones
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
        move(scratch, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if scratch.is_file():
            scratch.unlink()


def move(source: Path, target: Path) -> None:
    """Windows refuses while a reader has either file open. Our readers let go within a moment."""
    for _ in range(100 if WINDOWS else 0):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(0.1)
    source.replace(target)


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_file(path) as file:
        file.write(content)


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    return next(path for name in names if not os.path.lexists(path := folder / (name + suffix)))


def check_format(version: object, path: Path) -> None:
    if not isinstance(version, int) or version < 1:
        raise ArcadeError(f"{path} is damaged: it has no valid format version.")
    if version > FORMAT:
        raise ArcadeError(f"{path} is in format {version}, from a newer Arcade DQN. Upgrade to open it.")


class UserFile[Content: BaseModel]:
    """A small JSON file. One that can't be read is left exactly as it is, and the app goes on without it."""

    def __init__(self, path: Path, kind: type[Content]) -> None:
        self._path, self.value = path, kind()
        self.problem: str | None = None
        self._read()

    def _read(self) -> None:
        try:
            values = json.loads(self._path.read_bytes())
            check_format(values["format"], self._path)
            self.value, self.problem = type(self.value).model_validate(values), None
        except FileNotFoundError:
            self.problem = None
        except ArcadeError as error:
            self.problem = f"{error} Until then it is left as it is."
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            self.problem = f"{self._path} is damaged. Changes won't be saved until you mend or remove it."

    def change(self, edit: Callable[[Content], None]) -> None:
        self._read()  # another window may have written since
        edit(self.value)
        if not self.problem:
            content = {"format": FORMAT} | self.value.model_dump()
            write_atomically(self._path, json.dumps(content, indent=2).encode())
