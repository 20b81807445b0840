"""Pairs of clips, and the choices between them. The trainer writes the pairs, and whoever teaches answers."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ValidationError

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import write_atomically
from arcade_dqn.runs.archive import DAMAGE, read_archive, write_archive

Answer = Literal["left", "right", "equal", "unsure", "undone"]
LEFT_IS_BETTER: dict[Answer, float] = {"left": 1.0, "right": 0.0, "equal": 0.5}
FIRST_CHOICES = 12  # learning waits for this many


class Clip(NamedTuple):
    """A few steps of one game. It holds no reward of the game's."""

    start: dict[str, Any]  # the game's state, from which the actions play it again
    frames: np.ndarray  # as the agent saw them: one more than there are actions
    actions: np.ndarray
    belief: np.ndarray  # the reward that the model gave each step when it asked


class Pair(NamedTuple):
    number: int
    left: Clip
    right: Clip

    @property
    def prediction(self) -> Literal["left", "right"]:
        return "left" if self.left.belief.sum() >= self.right.belief.sum() else "right"


class Choice(BaseModel):
    pair: int
    answer: Answer
    by: Literal["person", "script"]
    predicted: Literal["left", "right"]


def still_needed(choices: Iterable[Choice]) -> int:
    """How many more choices learning waits for. One at least must favour a clip."""
    answers = [choice.answer for choice in choices if choice.answer in LEFT_IS_BETTER]
    return max(FIRST_CHOICES - len(answers), int(set(answers) <= {"equal"}))


def foreseen(choices: Iterable[Choice]) -> list[bool]:
    """For each choice of one clip over the other, whether the model had predicted it."""
    return [choice.answer == choice.predicted for choice in choices if choice.answer in ("left", "right")]


class Choices:
    def __init__(self, run: Path) -> None:
        self._file, self._pairs = run / "choices.jsonl", run / "pairs"
        self._bytes_read = self._latest = 0
        self._standing: dict[int, Choice] = {}

    def _path(self, number: int) -> Path:
        return self._pairs / f"{number:06d}.zip"

    def asked(self) -> list[int]:
        return sorted(int(path.stem) for path in self._pairs.glob("[0-9]" * 6 + ".zip"))

    def unanswered(self) -> list[int]:
        standing = self.standing()
        return [number for number in self.asked() if number not in standing]

    def ask(self, left: Clip, right: Clip) -> Pair:
        number = self._latest = (self._latest or max([*self.asked(), *self.standing()], default=0)) + 1
        write_archive(self._path(number), {"left": left._asdict(), "right": right._asdict()})
        return Pair(number, left, right)

    def pair(self, number: int) -> Pair:
        try:
            clips = read_archive(self._path(number))
            return Pair(number, Clip(**clips["left"]), Clip(**clips["right"]))
        except (*DAMAGE, TypeError):
            raise ArcadeError(f"{self._path(number)} is missing or damaged, so it is left out.") from None

    def answer(self, pair: Pair, answer: Answer, by: Literal["person", "script"]) -> None:
        self._write(Choice(pair=pair.number, answer=answer, by=by, predicted=pair.prediction))

    def undo(self) -> int | None:
        """Takes back a person's latest choice, and returns its pair's number."""
        own = [choice for choice in self.standing().values() if choice.by == "person"]
        if not own:
            return None
        self._write(own[-1].model_copy(update={"answer": "undone"}))
        return own[-1].pair

    def _write(self, choice: Choice) -> None:
        """On the disk before it returns. An undo is a line too, so nothing is ever written over."""
        with self._file.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            is_torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_torn + choice.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def standing(self) -> dict[int, Choice]:
        """The choices that have not been undone, by pair, oldest first."""
        if self._file.is_file():
            with self._file.open("rb") as file:
                file.seek(self._bytes_read)
                news = file.read()
            self._bytes_read += news.rfind(b"\n") + 1  # a line that is not yet whole is read again
            for line in news.decode("utf-8-sig", errors="replace").splitlines():
                with suppress(ValidationError):  # a line that a crash has torn
                    choice = Choice.model_validate_json(line)
                    self._standing.pop(choice.pair, None)
                    if choice.answer != "undone":
                        self._standing[choice.pair] = choice
        return self._standing

    def copy_from(self, other: Self) -> None:
        for number in other.standing().keys() & other.asked():
            write_atomically(self._path(number), other._path(number).read_bytes())
        self._rewrite(other.standing().values())

    def forget_scripted(self, after: int) -> None:
        kept = [
            choice for choice in self.standing().values() if choice.pair <= after or choice.by != "script"
        ]
        if len(kept) < len(self.standing()):
            self._rewrite(kept)
        for number in set(self.asked()) - self.standing().keys():
            if number > after:
                self._path(number).unlink()

    def _rewrite(self, choices: Iterable[Choice]) -> None:
        write_atomically(self._file, "".join(choice.model_dump_json() + "\n" for choice in choices).encode())
        self._bytes_read, self._standing = 0, {}
