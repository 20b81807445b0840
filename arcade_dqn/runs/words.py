"""Figures and names as people read them, the same in the terminal and the window."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from arcade_dqn.runs.metrics import Status


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def compact(number: float) -> str:
    unit, letter = (1e6, "M") if abs(number) >= 1e6 else (1e3, "k") if abs(number) >= 1e3 else (1, "")
    return f"{number / unit:g}{letter}"


def brief(number: float | None) -> str:
    """A number of any size, in seven letters at most."""
    if number is None:
        return "-"
    if number and not 1e-3 <= abs(number) < 1e9:
        return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.1e}")
    if abs(number) >= 1e4:
        return compact(float(f"{number:.3g}"))
    return f"{number:z.{4 if abs(number) >= 1 else 3 if abs(number) >= 0.1 else 2}g}"


def signed(score: float | None) -> str:
    return "-" if score is None else f"{score:+.{0 if abs(score) >= 1000 else 1}f}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def describe(status: Status) -> str:
    parts = [percent(status.progress), f"score {signed(status.mean_score)}"]
    if status.points_won is not None:
        parts.append(f"points won {percent(status.points_won)}")
    parts.append(f"{status.steps_per_second:,.0f} steps/s")
    if status.seconds_left is not None:
        parts.append(f"{clock(status.seconds_left)} left")
    return "  ".join(parts)


def distinct_names(named: Sequence[tuple[str, Path]]) -> list[str]:
    """Where several things have one name, each gets the folders that tell it from the others."""
    places: dict[str, list[Path]] = defaultdict(list)
    for name, place in named:
        places[name].append(place)
    marks = {name: _telling_folders(namesakes) for name, namesakes in places.items()}
    return [f"{name} ({mark})" if (mark := marks[name][place]) else name for name, place in named]


def _telling_folders(places: list[Path]) -> dict[Path, str]:
    marks = dict.fromkeys(places, "")
    for folders in zip_longest(*(place.absolute().parts[-2:0:-1] for place in marks), fillvalue=""):
        if len(set(marks.values())) < len(marks) and len(set(folders)) > 1:
            for place, folder in zip(marks, folders, strict=True):
                marks[place] = f"{folder}/{marks[place]}".strip("/")
    return marks


def abridged(names: Sequence[str], letters: int) -> list[str]:
    """A name that is too long loses the words that all share, since those tell nothing."""
    split = [re.findall(r"[^-_ ]*[-_ ]?", name) for name in names]
    shared = set.intersection(*map(set, split)) - {""} if len(set(names)) > 1 else set()
    kept = ("".join("..." if word in shared else word for word in words) for words in split)
    short = (re.sub(r"\.{4,}", "...", name) for name in kept)
    return [
        cut if len(name) > letters and cut != "..." else name for name, cut in zip(names, short, strict=True)
    ]
