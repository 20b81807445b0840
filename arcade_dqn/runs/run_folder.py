"""A run folder: the only link between a trainer and whatever shows it."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import tomli_w
from filelock import FileLock, Timeout
from pydantic import BaseModel, FiniteFloat, ValidationError

from arcade_dqn import paths
from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import FORMAT, PARTIAL, check_format, unused_path, write_atomically
from arcade_dqn.runs import migration
from arcade_dqn.runs.checkpoints import Checkpoints
from arcade_dqn.runs.metrics import Status, last_status
from arcade_dqn.runs.model_file import SUFFIX
from arcade_dqn.settings.file import read_settings_file
from arcade_dqn.settings.resolve import Layer, as_layer, resolve
from arcade_dqn.settings.run import Settings

_LOCK, _SCORE = ".lock", "score.json"
# A trainer on another machine that has been silent this long is gone: Colab has disconnected.
TAKE_OVER_SECONDS = 30


def read_config(path: Path, obeys_edits: bool = False) -> Layer:
    """A settings file, which may be some run's config.toml."""
    layer = read_settings_file(path)
    unmarked = 1 if migration.is_printed_preset(layer) else FORMAT
    version = layer.pop("format").value if "format" in layer else unmarked
    check_format(version, path)
    return migration.settings(layer, version, obeys_edits)


def config_text(values: dict[str, Any]) -> str:
    return tomli_w.dumps({"format": FORMAT} | values)


class Score(BaseModel):
    """What a model scored in evaluation games."""

    model: str  # its file's digest
    mean: FiniteFloat
    games: int


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def fresh(cls, name: str) -> Self:
        """A new, empty folder among the user's runs."""
        while True:
            path = unused_path(paths.runs_dir(), f"{name}-{time.strftime('%Y%m%d-%H%M%S')}")
            try:
                path.mkdir(parents=True)
            except FileExistsError:  # another run took the name just now
                continue
            return cls(path)

    @property
    def name(self) -> str:
        return Path(os.path.abspath(self.path)).name  # noqa: PTH100 (a link keeps its own name)

    @property
    def config(self) -> Path:
        return self.path / "config.toml"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.jsonl"

    @property
    def best(self) -> Path:
        return self.path / f"best{SUFFIX}"

    @property
    def last(self) -> Path:
        return self.path / f"last{SUFFIX}"

    @property
    def plot(self) -> Path:
        return self.path / "scores.png"

    @property
    def stop_request(self) -> Path:
        """The trainer saves and stops when this file appears."""
        return self.path / "stop"

    @property
    def checkpoints(self) -> Checkpoints:
        return Checkpoints(self.path / "checkpoints")

    def snapshot(self, step: int) -> Path:
        return self.path / "snapshots" / f"step-{step:012d}{SUFFIX}"

    def snapshots(self) -> list[Path]:
        return sorted((self.path / "snapshots").glob("step-" + "[0-9]" * 12 + SUFFIX))

    def exists(self) -> bool:
        """Any one of its files may be lost, as when a sync was cut short."""
        files = self.config.is_file() + self.metrics.is_file()
        return files == 2 or (files == 1 and self.checkpoints.glance() is not None)

    def has_config(self) -> bool:
        return self.config.is_file() and self.config.stat().st_size > 0

    def settings(self) -> Settings:
        if not self.has_config() and (state := self.checkpoints.glance()):
            return resolve(as_layer(state["settings"]))
        return resolve(read_config(self.config))

    def game_name(self) -> str:
        """Without checking its settings, so that a long list is quick."""
        with suppress(ArcadeError, OSError, KeyError):
            return str(read_config(self.config)["env"].value)
        return "?"

    def write_settings(self, values: dict[str, Any]) -> None:
        self.metrics.touch()
        write_atomically(self.config, config_text(values).encode())

    def status(self) -> Status | None:
        return last_status(self.metrics)

    def best_digest(self) -> str:
        return hashlib.sha256(self.best.read_bytes()).hexdigest()

    def score(self) -> Score | None:
        """Of the model that is the best now, if it has been scored."""
        with suppress(OSError, ValidationError):
            score = Score.model_validate_json((self.path / _SCORE).read_bytes())
            return score if score.model == self.best_digest() else None
        return None

    def write_score(self, score: Score) -> None:
        write_atomically(self.path / _SCORE, score.model_dump_json().encode())

    def check_is_free(self) -> None:
        """A run never writes into a folder that holds something else."""
        if self.exists():
            raise ArcadeError(
                f"{self.path} already holds a run. Go on with it by --resume, or choose another --out."
            )
        if self.path.exists() and not (
            self.path.is_dir() and all(map(self._is_leftover, self.path.iterdir()))
        ):
            raise ArcadeError(f"{self.path} already holds something else. Choose a new or empty folder.")

    def _is_leftover(self, file: Path) -> bool:
        """Whether a trainer that was killed in its first moment made this."""
        is_empty = file.name == self.metrics.name and file.stat().st_size == 0
        return is_empty or file.name == _LOCK or file.name == f".{self.config.name}{PARTIAL}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by the one trainer that may write here. The system lets go if it is killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        status = self.status()
        if status and status.elsewhere and status.state == "running":
            wait = status.time + TAKE_OVER_SECONDS - time.time()
            if 0 < wait < 2 * TAKE_OVER_SECONDS:
                raise ArcadeError(
                    f"A trainer on {status.host} is writing {self.path}. "
                    f"If it has died, try again in {wait:.0f} s."
                )
        taken = ArcadeError(f"Another trainer is writing {self.path}. Stop it first.")
        can_lock = self._can_lock()
        is_anothers = status and not status.elsewhere and status.pid != os.getpid() and status.is_live()
        if is_anothers and not can_lock:
            raise taken
        try:
            lock = FileLock(self.path / _LOCK).acquire(timeout=0) if can_lock else nullcontext()
        except Timeout:
            raise taken from None
        with lock:
            yield

    def _can_lock(self) -> bool:
        """Some network drives have no locks. There the status line tells whether a trainer is at work."""
        trial = self.path / f"{_LOCK}-{os.getpid()}"
        try:
            with FileLock(trial, timeout=0, fallback_to_soft=False):
                return True
        except (OSError, NotImplementedError):
            return False
        finally:
            with suppress(OSError):
                trial.unlink()
