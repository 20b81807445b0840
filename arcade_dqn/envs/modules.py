"""Games that a package, or a file of the user's, registers with Gymnasium.

Importing a module runs its code. So only one that the user names is imported, and it is noted for the
next time. Models and runs, which may come from anyone, hold just the game's id and its `source`: two
digests, of where the module lies and of what it says.
"""

import hashlib
import importlib
import os
import sys
import warnings
from importlib.metadata import entry_points
from pathlib import Path

import gymnasium
from gymnasium.envs.registration import EnvSpec
from pydantic import BaseModel, ConfigDict

from arcade_dqn.envs import made
from arcade_dqn.errors import ArcadeError, explain, place_of, prints_to_stderr, say
from arcade_dqn.files import UserFile
from arcade_dqn.paths import added_games_file
from arcade_dqn.settings.environment import GameId

HOW_TO_ADD = "If a package or a file of yours has it, run `arcade-dqn add-games MODULE` once."
_OUR_OWN = ("arcade_dqn", "gymnasium", "ale_py")
# What each module registered when it was imported. Two of them may use one id, and take turns with it.
_registered: dict["GameModule", dict[str, EnvSpec]] = {}
_folder_of: dict[str, str] = {}  # by name, for the users' modules that Python holds now


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


class GameModule(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str  # MODULE, or MODULE:FUNCTION for a package's entry point
    folder: str = ""  # none for an installed package
    maker: str = ""  # a function in it that makes the game, where the module registers none

    def __str__(self) -> str:
        return str(self._file) if self.folder else self.name

    @property
    def _file(self) -> Path:
        path = Path(self.folder, *self.name.split("."))
        return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")

    @property
    def is_there(self) -> bool:
        return not self.folder or self._file.is_file() or (self._file.name == "__init__.py")

    @property
    def games(self) -> list[str]:
        return list(_registered[self])

    def source(self) -> str:
        text = self._file.read_bytes().split() if self.folder and self._file.is_file() else []
        return f"{_digest(os.fsencode(Path(self.folder, self.name)))}-{_digest(b' '.join(text))}"

    def load(self) -> None:
        name, _, function = self.name.partition(":")
        if self.folder and _folder_of.get(name, self.folder) != self.folder:
            _forget(_folder_of[name], self.folder)
        if self not in _registered:
            self._import(name, function)
        gymnasium.registry.update(_registered[self])

    def _import(self, name: str, function: str) -> None:
        if self.folder and self.folder not in sys.path:
            sys.path.append(self.folder)  # last, so that a student's random.py shadows no library
        was_imported, before = name in sys.modules, dict(gymnasium.registry)
        try:
            with prints_to_stderr(), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*Overriding environment")
                imported = importlib.import_module(name)
                if function:
                    getattr(imported, function)()
                if self.maker:
                    made.register(getattr(imported, self.maker), self.maker)
        except Exception as error:
            raise ArcadeError(f"Can't import {self}. {explain(error)}{place_of(error)}") from None
        file = getattr(imported, "__file__", None)
        if self.folder and self._file.is_file() and not (file and self._file.samefile(file)):
            raise ArcadeError(f"Python has another module named {name}. Rename {self._file}.")
        news = {env: spec for env, spec in gymnasium.registry.items() if spec is not before.get(env)}
        ours = {made.id_of(self.maker or "-"), *(env for specs in _registered.values() for env in specs)}
        if taken := news.keys() & (before.keys() - ours):
            gymnasium.registry.update(before)
            raise ArcadeError(
                f"{self} registers {min(taken)}, which is another game's id. Give it a new one."
            )
        if was_imported and not (name.startswith(_OUR_OWN) or self.maker):  # by the user's script
            news = {env: spec for env, spec in before.items() if _maker(spec).startswith(f"{name}.")}
        _registered[self], _folder_of[name] = news, self.folder


def _maker(spec: EnvSpec) -> str:
    return f"{getattr(spec.entry_point, '__module__', spec.entry_point)}.".replace(":", ".")


def _forget(folder: str, for_folder: str) -> None:
    """Python holds one module of each name, so one folder's make way for their namesakes in another."""
    names = {path.stem for path in Path(for_folder).iterdir()} - {*_OUR_OWN}
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__file__", "") or "")
        if name.partition(".")[0] in names and file.is_relative_to(folder):
            del sys.modules[name]
    for known in [known for known in _registered if known.folder == folder]:
        for env in _registered.pop(known):
            gymnasium.registry.pop(env, None)
    sys.path[:] = [entry for entry in sys.path if entry != folder]


class _Notes(BaseModel):
    games: dict[str, GameModule] = {}  # the first module that was named for each id
    namesakes: dict[str, list[GameModule]] = {}  # the later ones

    def modules(self, env: str) -> list[GameModule]:
        return [self.games[env], *self.namesakes.get(env, [])] if env in self.games else []


def _notes() -> UserFile[_Notes]:
    notes = UserFile(added_games_file(), _Notes)
    if notes.problem:
        raise ArcadeError(notes.problem)
    return notes


def noted_games() -> list[GameId]:
    notes = _notes().value
    at_hand = [(env, module) for env in notes.games for module in notes.modules(env) if module.is_there]
    return [GameId(env=env, env_source=module.source()) for env, module in at_hand]


def add(name: str) -> GameModule:
    """Imports a module or a .py file that the user named."""
    if name.endswith(".py") or os.sep in name:
        path = Path(name).expanduser().resolve(strict=True)
        return note(GameModule(name=path.stem, folder=str(path.parent)))
    top = name.partition(".")[0]
    if Path(f"{top}.py").is_file() or any(Path(top).glob("*.py")):
        return note(GameModule(name=name, folder=str(Path.cwd())))
    plugins = (plugin for plugin in _plugins() if plugin.name.startswith((f"{top}.", f"{top}:")))
    return note(next(plugins, GameModule(name=name)))


def with_maker(module: GameModule, typed: str) -> GameModule | None:
    """For FILE.py:NAME, where NAME is no id of a game but a function or class that makes one."""
    is_id = any(_is_spelled(env, typed) for env in module.games)
    if is_id or not callable(getattr(sys.modules.get(module.name), typed, None)):
        return None
    return note(module.model_copy(update={"maker": typed}))


def _plugins() -> list[GameModule]:
    """Packages that offer their games to Gymnasium, which has stopped asking."""
    return [GameModule(name=entry.value) for entry in entry_points(group="gymnasium.envs")]


def add_plugins(typed: str) -> GameModule | None:
    for plugin in _plugins():
        try:
            plugin.load()
        except ArcadeError as error:
            say(str(error))
            continue
        if any(_is_spelled(env, typed) for env in plugin.games):
            return note(plugin)
    return None


def note(module: GameModule) -> GameModule:
    module.load()

    def write(notes: _Notes) -> None:
        for env in module.games:
            if notes.games.setdefault(env, module) != module and module not in notes.modules(env):
                notes.namesakes.setdefault(env, []).append(module)

    notes = _notes()
    if any(module not in notes.value.modules(env) for env in module.games):
        notes.change(write)
    return module


def _is_spelled(env: str, typed: str) -> bool:
    return typed.lower() in (env.lower(), env.lower().rsplit("-v", 1)[0])


def _is_native(env: str) -> bool:
    """Whether Gymnasium has it from elsewhere than a noted module."""
    return env in gymnasium.registry and not any(env in specs for specs in _registered.values())


def find(typed: str, source: str) -> GameModule | None:
    """Loads the noted module, if any, for a game that the user typed."""
    notes = _notes().value
    env = next((env for env in notes.games if _is_spelled(env, typed)), None)
    if env is None or (_is_native(env) and not source):
        return None
    there = [module for module in notes.modules(env) if module.is_there]
    if len(there) > 1 and not source:
        raise ArcadeError(f"{env} is in several modules. Say which: {', '.join(f'{m}:{env}' for m in there)}")
    return recall(GameId(env=env, env_source=source or (there[0].source() if there else "")), "This run")


def recall(game: GameId, owner: str) -> GameModule | None:
    """Loads the very module that a model or a run was trained with, or else a copy of it."""
    if not game.env_source and _is_native(game.env):
        return None
    place, _, text = game.env_source.partition("-")
    noted = _notes().value.modules(game.env)
    own = [module for module in noted if module.source().startswith(place)][:1]
    there = [module for module in noted if module.is_there]
    found = [module for module in own if module.is_there] or [m for m in there if m.source().endswith(text)]
    if not found and not own and len(there) == 1:  # it was trained elsewhere, and the file was edited since
        say(f"{owner} was trained on a {game.env} that differs from the one in {there[0]}, which is used.")
        found = there
    if found:
        found[0].load()
    elif own or there:
        where = f"{own[0]}, which is gone" if own else "none of the modules that were added"
        raise ArcadeError(
            f"{owner} plays the {game.env} of {where}. Run `arcade-dqn add-games` on its own file."
        )
    if game.env not in gymnasium.registry:
        raise ArcadeError(f"{owner} plays {game.env}, which is not installed here. {HOW_TO_ADD}")
    return found[0] if found else None
