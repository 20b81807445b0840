"""Games that a package, or a file of the user's, registers with Gymnasium.

Importing a module runs its code. So only one that the user names is imported, and it is noted for the
next time. Models and runs, which may come from anyone, hold just the game's id.
"""

from __future__ import annotations

import importlib
import os
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import ModuleType

import gymnasium

from arcade_dqn.envs.catalog import HOW_TO_ADD, find_env
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.paths import added_games_file
from arcade_dqn.store.user_files import AddedGames, GameModule, UserFile


def add_games(name: str, wanted: str = "") -> list[str]:
    """Imports a module or a .py file. Returns the ids that it adds, or only that of the wanted game."""
    module, before = _locate(name.strip()), dict(gymnasium.registry)
    imported = _import(module)
    file, own_file = getattr(imported, "__file__", None), Path(module.folder, f"{module.name}.py")
    if module.folder and own_file.is_file() and not (file and own_file.samefile(file)):
        raise ArcadeError(f"Python has another module named {module.name}. Rename {own_file}.")
    games = [env for env in gymnasium.registry if env not in before]
    found = [find_env(wanted)] if wanted else games
    if not found:
        raise ArcadeError(f"{name} adds no game. When imported, it should give gymnasium.register a new id.")
    if found[0] in before and gymnasium.registry[found[0]] is not before[found[0]]:
        raise ArcadeError(f"{name} registers {found[0]}, which is another game's id. Give it a new one.")
    notes, news = _notes(), dict.fromkeys(games + found, module)
    if notes.value.games | news != notes.value.games:  # a sweep comes here for each of its runs
        notes.change(lambda added: added.games.update(news))
    return found


def find_game(name: str, may_import: bool = False) -> str:
    """The id for a game's name, which may read MODULE:ID as in `gymnasium.make`."""
    module, _, game = name.rpartition(":")
    if module and game and may_import:
        return add_games(module, game)[0]
    with suppress(ArcadeError):
        return find_env(game)
    _recall(game)
    return find_env(game or name)


def installed(env: str, owner: str = "This run") -> str:
    """An id from a model or a run, once Gymnasium is sure to know it."""
    if env not in gymnasium.registry:
        _recall(env)
    if env not in gymnasium.registry:
        raise ArcadeError(f"{owner} plays {env}, which is not installed here. {HOW_TO_ADD}")
    return env


def _recall(game: str) -> None:
    if module := module_of(game):
        _import(module)


def module_of(game: str) -> GameModule | None:
    spelling, added = game.strip().lower(), _notes().value.games
    return next((added[env] for env in added if spelling in (env.lower(), _without_version(env))), None)


def _without_version(env: str) -> str:
    return env.lower().rsplit("-v", 1)[0]


def _notes() -> UserFile[AddedGames]:
    notes = UserFile(added_games_file(), AddedGames)
    if notes.problem:
        raise ArcadeError(notes.problem)
    return notes


def _locate(name: str) -> GameModule:
    if name.endswith(".py") or os.sep in name:
        path = Path(name).expanduser().resolve(strict=True)
        return GameModule(name=path.stem, folder=str(path.parent))
    top = Path(name.partition(".")[0])
    is_here = Path(f"{top}.py").is_file() or any(top.glob("*.py"))
    return GameModule(name=name, folder=str(Path.cwd()) if is_here else "")


def _import(module: GameModule) -> ModuleType:
    if module.folder and module.folder not in sys.path:
        sys.path.append(module.folder)  # last, so that a student's random.py shadows no library
    try:
        with redirect_stdout(sys.stderr):
            return importlib.import_module(module.name)
    except Exception as error:
        place = f" from {module.folder}" if module.folder else ""
        raise ArcadeError(f"Can't import {module.name}{place}. {explain(error)}") from None
