"""The app's own small files: preferences, the player's record, and the games that were added."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from arcade_dqn.errors import ArcadeError
from arcade_dqn.store.files import FORMAT, check_format, write_atomically


class Preferences(BaseModel):
    format: int = FORMAT
    muted: bool = False
    full_screen: bool = False
    level: str = ""
    match_points: Literal[5, 21] = 5


class Tally(BaseModel):
    won: NonNegativeInt = 0
    lost: NonNegativeInt = 0


class Records(BaseModel):
    format: int = FORMAT
    levels: dict[str, Tally] = {}


class GameModule(BaseModel):
    name: str
    folder: str = ""  # none for an installed package


class AddedGames(BaseModel):
    format: int = FORMAT
    games: dict[str, GameModule] = {}


class UserFile[Content: (Preferences, Records, AddedGames)]:
    """A file that can't be read is left exactly as it is, and the app goes on without it."""

    def __init__(self, path: Path, kind: type[Content]) -> None:
        self._path = path
        self.value: Content = kind()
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
            write_atomically(self._path, self.value.model_dump_json(indent=2).encode())
