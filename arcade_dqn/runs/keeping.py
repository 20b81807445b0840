"""Naming, renaming and deleting the user's runs and added models."""

import os
import re
from pathlib import Path

from send2trash import send2trash

from arcade_dqn import paths
from arcade_dqn.envs.registry import MODEL_NICKNAMES
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.files import write_atomically
from arcade_dqn.runs import library
from arcade_dqn.runs.run_folder import RunFolder

LONGEST_NAME = 60


def free_place(folder: Path, name: str, suffix: str = "") -> Path:
    """For a name that a user typed. It must do on any system, since runs travel."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME:
        raise ArcadeError(f"A name has from 1 to {LONGEST_NAME} letters.")
    if (
        re.search(r'[<>:"/\\|?*]|^[.~-]|\.$|\.link$|^(con|prn|aux|nul|(com|lpt)\d)$', name.lower())
        or not name.isprintable()
    ):
        raise ArcadeError(
            "A folder can't have that name. Leave out < > : \" / \\ | ? * and a dot or dash at its start."
        )
    if name.lower() in (*library.bundled_models(), *MODEL_NICKNAMES):
        raise ArcadeError(f"'{name}' is a bundled model. Choose another name.")
    if os.path.lexists(place := folder / (name + suffix)):
        raise ArcadeError(f"There is already one named '{name}'.")
    return place


def _check_is_idle(path: Path) -> None:
    if path.is_dir() and (status := RunFolder(path).status()) and status.is_live():
        raise ArcadeError("It is still training. Stop it first.")


def rename(path: Path, name: str) -> Path:
    """A run's folder, wherever it is kept, or a model's file."""
    suffix = "" if path.is_dir() else path.suffix
    if name.strip() + suffix == path.name:
        return path
    _check_is_idle(path)
    links, place = library.links_to(path), free_place(path.parent, name, suffix)
    path.rename(place)
    for link in links:
        write_atomically(link, os.fsencode(place))
    return place


def delete(path: Path) -> None:
    """To the trash, from where it can be brought back."""
    _check_is_idle(path)
    links = library.links_to(path)
    try:
        send2trash(path)
    except OSError as error:
        raise ArcadeError(f"It can't go to the trash, so it is left as it is. {explain(error)}") from None
    for link in links:
        link.unlink()


def new_run(name: str) -> RunFolder:
    return RunFolder(free_place(paths.runs_dir(), name))
