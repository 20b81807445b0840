"""Nested values and arrays as a zip file of JSON and .npy files. Its checksums reveal damage."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from arcade_dqn.files import FORMAT, atomic_file, check_format

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, OSError)
PIECE_BYTES = 2**24


@dataclass
class LargeArray:
    """One that stays in its file until it is needed, so that a replay is never in memory twice."""

    path: Path
    name: str

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        with zipfile.ZipFile(self.path) as archive, archive.open(self.name) as member:
            return np.lib.format.read_array(member, allow_pickle=False)


def pieces(array: np.ndarray | LargeArray) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows at a time, and which they are."""
    if isinstance(array, np.ndarray):
        yield slice(None), array
        return
    with zipfile.ZipFile(array.path) as archive, archive.open(array.name) as member:
        np.lib.format.read_magic(member)
        (count, *shape), _, dtype = np.lib.format.read_array_header_1_0(member)
        row_bytes = math.prod(shape) * dtype.itemsize
        for start in range(0, count, rows := PIECE_BYTES // row_bytes + 1):
            piece = np.frombuffer(bytearray(member.read(rows * row_bytes)), dtype)
            yield slice(start, start + rows), piece.reshape(-1, *shape)


def write_archive(path: Path, state: dict[str, Any], scratch: Path | None = None) -> None:
    with (
        atomic_file(path, scratch) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def store(array: np.ndarray) -> dict[str, str]:
            name = f"{len(archive.filelist)}.npy"
            # Weights hardly shrink, and slowly. A bare ZipInfo stores them as they are.
            is_weights = array.dtype.kind == "f" and np.count_nonzero(array) > array.size / 2
            with archive.open(zipfile.ZipInfo(name) if is_weights else name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
            return {"array": name}

        archive.writestr("state.json", json.dumps({"format": FORMAT} | state, default=store))


def read_archive(path: Path, arrays: bool = True) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:

        def fetch(entry: dict[str, Any]) -> Any:
            if entry.keys() != {"array"} or not arrays:
                return entry
            with archive.open(name := entry["array"]) as member:
                if archive.getinfo(name).file_size < 2 * PIECE_BYTES:
                    return np.lib.format.read_array(member, allow_pickle=False)
                while member.read(PIECE_BYTES):  # which checks it
                    pass
                return LargeArray(path, name)

        state = json.loads(archive.read("state.json"), object_hook=fetch)
    check_format(state["format"], path)
    return state
