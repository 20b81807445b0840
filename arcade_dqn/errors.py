"""What is said to users: the one exception that is shown as plain text, and notes on stderr."""

import ctypes
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from difflib import get_close_matches
from pathlib import Path


class ArcadeError(Exception):
    """Something that the user can put right. The message names the cause and the way out."""


class GameError(ArcadeError):
    """A fault of the game's, not of the learner's. What was learned up to it is sound."""


class CodeError(ArcadeError):
    """A mistake in a user's own network, loss or reward."""


def unknown(kind: str, name: str, known: Iterable[str], way_out: str = "") -> ArcadeError:
    """The error for a name that doesn't exist, with the nearest one that does."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    hint = f"Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
    return ArcadeError(" ".join(filter(None, [f"Unknown {kind} '{name}'.", hint, way_out])))


def explain(error: BaseException) -> str:
    """One line about any failure."""
    if isinstance(error, ArcadeError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    said = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {said}"


def place_of(error: BaseException) -> str:
    """The last line on the way to this error that a user wrote, in brackets. Empty if there is none."""
    if isinstance(error, SyntaxError) and error.filename:
        return f" ({error.filename}, line {error.lineno})"
    libraries = (f"{Path(__file__).parent}{os.sep}", f"{Path(os.__file__).parent}{os.sep}", "<frozen")
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    theirs = [
        (file, line)
        for file, line in lines
        if not (file.startswith(libraries) or "-packages" in file)
        and (Path(file).is_absolute() or file[0] == "<")
    ]
    return " ({}, line {})".format(*theirs[-1]) if theirs else ""


def say(text: str) -> None:
    with suppress(OSError):  # a closed terminal must not keep a run from saving
        print(text, file=sys.stderr, flush=True)


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keeps stdout for results, whatever a game prints, from Python or from C."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(stdout, 1)
        os.close(stdout)
