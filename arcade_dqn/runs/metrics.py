"""metrics.jsonl: a line for each finished episode, and a status line once a second or more often."""

import os
import platform
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from arcade_dqn.machine import is_alive

# A run on another machine counts as going while its folder keeps changing. Sync can be slow.
SILENCE_SECONDS = 120


class Episode(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    episode: int
    step: int
    seconds: float
    score: float
    length: int = 0
    epsilon: float = 0.0


class Status(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    state: Literal["running", "finished", "stopped", "failed"]
    step: int = 0
    seconds: float = 0.0
    episodes: int = 0
    progress: float = 0.0  # share of the budget that is spent
    seconds_left: float | None = None
    steps_per_second: float = 0.0
    epsilon: float = 1.0
    loss: float | None = None
    mean_score: float | None = None
    points_won: float | None = None
    # Each of these four is given once, when it is new.
    mean_q: float | None = None  # of the best action, over the states whose returns have ended since
    mean_return: float | None = None  # what really followed those states, discounted
    eval_score: float | None = None
    eval_step: int | None = None  # of the snapshot that scored it
    largest_reward: float | None = None
    diagnosis: str | None = None
    error: str | None = None
    notice: str | None = None
    time: float = Field(default_factory=time.time)
    host: str = Field(default_factory=platform.node)
    pid: int = Field(default_factory=os.getpid, ge=0, lt=2**31)

    @property
    def elsewhere(self) -> bool:
        return self.host != platform.node()

    def is_live(self) -> bool:
        """Whether the trainer that wrote this is still at work."""
        if self.state != "running":
            return False
        if self.elsewhere:
            return time.time() - self.time < SILENCE_SECONDS
        return is_alive(self.pid, self.time)

    @property
    def label(self) -> str:
        return "interrupted" if self.state == "running" and not self.is_live() else self.state


Line = Episode | Status
Listener = Callable[[list[Line]], None]
_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(union_mode="left_to_right")])


def parse(lines: Iterable[bytes]) -> Iterator[Line]:
    """Lines that a crash or a sync has mangled are passed over."""
    for line in lines:
        try:
            yield _LINE.validate_json(line)
        except ValidationError:
            continue


def read(path: Path) -> Iterator[Line]:
    with path.open("rb") as file:
        yield from parse(file)


def append(path: Path, lines: Iterable[Line]) -> None:
    # Closed each time, because Drive uploads a file only then.
    with path.open("ab") as file:
        file.write("".join(line.model_dump_json(exclude_none=True) + "\n" for line in lines).encode())


def last_status(path: Path) -> Status | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 16_384))
        tail = file.read().splitlines()
    return next((line for line in parse(reversed(tail)) if isinstance(line, Status)), None)


class Follower:
    """Reads what is new in a file that a trainer, or a sync, is still writing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = 0
        self._last_line = b""

    def read(self, most_bytes: int = -1) -> tuple[list[Line], bool]:
        """The new lines, and whether they start over because a resumed run rewrote the file."""
        if not self._path.is_file():
            return [], False
        with self._path.open("rb") as file:
            file.seek(self._offset - len(self._last_line))
            rewritten = file.read(len(self._last_line)) != self._last_line
            if rewritten:
                self._offset, self._last_line = file.seek(0), b""
            lines = file.readlines(most_bytes)
        if lines and not lines[-1].endswith(b"\n"):
            lines.pop()
        if lines:
            self._offset += sum(map(len, lines))
            self._last_line = lines[-1]
        return list(parse(lines)), rewritten
