"""Finding the models in what a class has handed in: folders and archives, however they are nested."""

import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.runs.model_file import PICKLE_SUFFIXES, SUFFIX, ModelCard

ZIPS, TARS, OTHER_ARCHIVES = (".zip",), (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2"), (".rar", ".7z")
MOST_BYTES, MOST_FILES, DEEPEST_ARCHIVE = 2**31, 200_000, 4  # in one archive or folder
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|thumbs\.db|desktop\.ini|site-packages", re.IGNORECASE)
_DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, tarfile.TarError, zlib.error)


@dataclass(eq=False)
class HandIn:
    name: str
    model: Path | None = None
    problem: str = ""  # why it can't play
    notes: list[str] = field(default_factory=list)
    card: ModelCard | None = None
    weights: str = ""  # their digest, which copies share


class _File(NamedTuple):
    parts: tuple[str, ...]
    fetch: Callable[[], Path] | None  # none for a folder


def _plain_name(name: str) -> str:
    endings = "|".join(map(re.escape, (SUFFIX, *ZIPS, *TARS)))
    return os.fsencode(re.sub(f"({endings})+$", "", name, flags=re.IGNORECASE) or name).decode(
        errors="replace"
    )


class Unpacker:
    """Only models and inner archives are taken out: into `scratch`, and never under their own names."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._count = scratch, 0

    def hand_ins(self, source: Path) -> list[HandIn]:
        """One for a model or a run. For a class, one for each thing in it."""
        name, is_folder = _plain_name(source.resolve().name), source.is_dir()
        if not (is_folder or source.name.lower().endswith(ZIPS + TARS)):
            return [HandIn(name, source)]
        try:
            with ExitStack() as stack:
                files = self._in_folder(source) if is_folder else self._in_archive(source, stack)
                return self._among(name, list(files), depth=0, is_class=True)
        except (ArcadeError, *_DAMAGE) as error:
            return [HandIn(name, problem=f"It can't be unpacked. {_cause(error)}")]

    def _in_folder(self, folder: Path) -> Iterator[_File]:
        count = 0
        for place, folders, files in folder.walk():
            links = [name for name in files if (place / name).is_dir()]
            folders[:] = [name for name in folders if not _CLUTTER.fullmatch(name)]
            parts = place.relative_to(folder).parts
            yield from [_File(parts, None)] * bool(parts and not folders and not files)
            for name in files:
                inner = sorted((place / name).glob(f"*{SUFFIX}")) if name in links else []  # a linked run
                yield from (_File((*parts, name, each.name), each.resolve) for each in inner)
                yield from [_File((*parts, name), (place / name).absolute)] * (not inner)
            if (count := count + len(files)) > MOST_FILES:
                raise ArcadeError(f"It holds over {MOST_FILES:,} files.")

    def _in_archive(self, path: Path, stack: ExitStack) -> Iterator[_File]:
        members: list[tuple[str, int, Callable[[], IO[bytes] | None] | None]]
        if zipfile.is_zipfile(path) or not tarfile.is_tarfile(path):
            zipped = stack.enter_context(zipfile.ZipFile(path))
            members = [
                (_spelled(m), m.file_size, None if m.is_dir() else partial(zipped.open, m))
                for m in zipped.infolist()
            ]
        else:
            tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115 (the caller's stack)
            members = [(m.name, m.size, partial(tar.extractfile, m) if m.isfile() else None) for m in tar]
        if len(members) > MOST_FILES or sum(size for _, size, _ in members) > 10 * MOST_BYTES:
            raise ArcadeError(f"It holds over {MOST_FILES:,} files, or over {10 * MOST_BYTES >> 30} GB.")
        for name, size, opener in members:
            parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))
            yield from [_File(parts, partial(self._take_out, size, opener) if opener else None)] * bool(parts)

    def _take_out(self, size: int, opener: Callable[[], IO[bytes] | None]) -> Path:
        if size > MOST_BYTES:
            raise ArcadeError(f"A file in it is over {MOST_BYTES >> 30} GB.")
        self._count += 1
        path, source = self._scratch / f"{self._count}{SUFFIX}", opener()
        assert source
        with source, path.open("wb") as file:
            shutil.copyfileobj(source, file)
        return path

    def _among(self, name: str, files: list[_File], depth: int, is_class: bool = False) -> list[HandIn]:
        entries: dict[str, list[_File]] = defaultdict(list)
        for parts, fetch in files:
            if parts and not any(map(_CLUTTER.fullmatch, parts)):
                entries[parts[0]].append(_File(parts[1:], fetch))
        if is_run := "config.toml" in entries or "snapshots" in entries or f"last{SUFFIX}" in entries:
            for own in (f"best{SUFFIX}", f"last{SUFFIX}"):  # a run stands for its best model
                if own in entries:
                    return self._entry(name, own, entries[own], depth)
        found = {
            entry: self._entry(
                _plain_name(entry), entry, entries[entry], depth, is_class and len(entries) == 1
            )
            for entry in sorted(entries, key=str.casefold)
            if not (is_run and entry == "checkpoints")
        }
        rows = [row for each in found.values() for row in each]
        tried = [row for row in rows if row.problem != _NO_MODEL]
        if is_class and len(rows) > 1:
            return rows
        if len(tried) > 1:  # a group of students, or one who sent several
            for row in rows:
                row.name = f"{name}/{row.name}"
            return rows
        only = tried[0] if tried else HandIn(name, problem=_NO_MODEL)
        only.name = only.name if is_class and tried and not _is_generic(only) else name
        return [only]

    def _entry(
        self, name: str, entry: str, files: list[_File], depth: int, is_class: bool = False
    ) -> list[HandIn]:
        (parts, fetch), lower = files[0], entry.lower()
        try:
            if parts or not fetch:
                return self._among(name, files, depth, is_class)
            if lower.endswith(ZIPS + TARS):
                if depth >= DEEPEST_ARCHIVE:
                    raise ArcadeError(f"It has over {DEEPEST_ARCHIVE} archives inside each other.")
                with ExitStack() as stack:
                    return self._among(name, list(self._in_archive(fetch(), stack)), depth + 1, is_class)
            if lower.endswith(PICKLE_SUFFIXES):
                return [
                    HandIn(
                        name,
                        problem=f"{entry} is a pickled file, which could run any code. Ask for the {SUFFIX}.",
                    )
                ]
            if lower.endswith(OTHER_ARCHIVES):
                return [
                    HandIn(name, problem=f"{entry} can't be unpacked here. Unpack it, or ask for a .zip.")
                ]
            return [HandIn(name, fetch())] if SUFFIX in lower else [HandIn(name, problem=_NO_MODEL)]
        except (ArcadeError, *_DAMAGE) as error:
            return [HandIn(name, problem=f"{entry} can't be unpacked. {_cause(error)}")]


_NO_MODEL = f"It holds no model: a {SUFFIX} file from Arcade DQN."


def _cause(error: Exception) -> str:
    is_damage = isinstance(error, zipfile.BadZipFile | tarfile.TarError | zlib.error | EOFError)
    return "It is damaged or cut off." if is_damage else explain(error)


def _is_generic(hand_in: HandIn) -> bool:
    return hand_in.name in ("best", "last", "model", "run", "runs")


def _spelled(member: zipfile.ZipInfo) -> str:
    """A Mac writes names in UTF-8 without saying so."""
    try:
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
