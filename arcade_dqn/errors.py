"""The one exception that is shown to users as plain text."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArcadeError(Exception):
    """Something that the user can put right. The message names the cause and the way out."""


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
    return f"{type(error).__name__}: {error}"
