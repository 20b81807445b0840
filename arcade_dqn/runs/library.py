"""Finding models and runs by name or path, and adding to the user's collection."""

import os
import re
from pathlib import Path

from arcade_dqn import paths
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.registry import DEFAULT, MODEL_NICKNAMES, known_game
from arcade_dqn.errors import ArcadeError, say, unknown
from arcade_dqn.files import unused_path, write_atomically
from arcade_dqn.runs.model_file import SUFFIX, card_if_whole, read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import distinct_names
from arcade_dqn.settings.environment import GameId

Source = str | os.PathLike[str]
_LINK = ".link"  # a text file among the runs that holds the path of a run kept elsewhere


class NoModelYet(ArcadeError):
    """A name is that of a game, and none is bundled for it."""

    def __init__(self, game: Game) -> None:
        super().__init__(
            f"{game.title} has no bundled model. Train one: arcade-dqn train --env {game.id.env}"
        )
        self.game = game


def bundled_models() -> dict[str, Path]:
    found = paths.bundled("models").glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(found, key=lambda p: (p.stem != DEFAULT.bundled_model, p))}


def bundled_model(name: str = DEFAULT.bundled_model) -> Path:
    return paths.bundled("models") / f"{MODEL_NICKNAMES.get(name, name)}{SUFFIX}"


def bundled_for(game: Game) -> Path | None:
    return bundled_models().get(game.bundled_model)


def imported_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(paths.imported_models_dir().glob(f"*{SUFFIX}"))}


def runs() -> list[RunFolder]:
    """The user's runs, newest first."""
    found = filter(RunFolder.exists, map(_listed_run, paths.runs_dir().glob("*")))
    return sorted(found, key=_last_written, reverse=True)


def _listed_run(entry: Path) -> RunFolder:
    is_link = entry.suffix == _LINK and entry.is_file()
    return RunFolder(Path(os.fsdecode(entry.read_bytes())) if is_link else entry)


def links_to(path: Path) -> list[Path]:
    return [
        link
        for link in paths.runs_dir().glob(f"*{_LINK}")
        if link.is_file() and _listed_run(link).path == path
    ]


def _last_written(run: RunFolder) -> float:
    return (run.metrics if run.metrics.exists() else run.path).stat().st_mtime


def models_of(game: GameId) -> dict[Path, str]:
    """The names of all models at hand that play this game."""
    at_hand = [*bundled_models().values(), *imported_models().values(), *(run.best for run in runs())]
    fitting = [path for path in at_hand if (card := card_if_whole(path)) and card.game == game]
    return dict(zip(fitting, model_names(*fitting), strict=True))


def _only(name: str, found: list[Path]) -> Path:
    if len(found) > 1:
        raise ArcadeError(f"Several are named '{name}'. Give one's path: {', '.join(map(str, found))}")
    return found[0]


def find_run(source: Source) -> RunFolder:
    """A run by its path, or by its name in `arcade-dqn runs`."""
    run = RunFolder(Path(source).expanduser())
    if run.exists():
        return run
    listed = runs()
    if named := [each.path for each in listed if each.name == str(source)]:
        return RunFolder(_only(str(source), named))
    if run.path.exists():
        raise ArcadeError(f"{source} is not a run folder: that holds config.toml and metrics.jsonl.")
    raise unknown("run", str(source), [each.name for each in listed], "`arcade-dqn runs` lists them.")


def find_runs(source: Source) -> list[RunFolder]:
    """One run, or all those in a sweep's folder."""
    inside = [run for run in map(RunFolder, sorted(Path(source).expanduser().glob("*"))) if run.exists()]
    return inside or [find_run(source)]


def find_model(source: Source | None) -> Path:
    """The file for a bundled name or its game, a model file, or a run's best. None is the default."""
    if source is None:
        return bundled_model()
    path, name = Path(source).expanduser(), str(source)
    bundled = [*bundled_models(), *MODEL_NICKNAMES]
    is_bundled = isinstance(source, str) and name.lower() in bundled
    if path.exists() and not is_bundled:
        found = path
    else:
        own = [(run.name, run.path) for run in runs()] + [*imported_models().items()]
        named = [place for each, place in own if each == name]
        if is_bundled and RunFolder(path).exists():
            raise ArcadeError(
                f"'{name}' is a bundled model and a run folder here. Write ./{name} for the run."
            )
        if is_bundled:
            if named:
                say(f"'{name}' is the bundled model. For your own of that name, give {named[0]}")
            return bundled_model(name.lower())
        if not named and isinstance(source, str) and (game := known_game(source)):
            if not (model := bundled_for(game)):
                raise NoModelYet(game)
            return model
        if not named and (path.suffix or len(path.parts) > 1):
            raise ArcadeError(f"There is no model at {source}.")
        if not named:
            raise unknown(
                "model", name, [*dict(own), *bundled], "Give a bundled name, a model file or a run folder."
            )
        found = _only(name, named)
    if found.is_dir() and not (found := RunFolder(found).best).is_file():
        raise ArcadeError(f"{source} holds no best{SUFFIX}. Give a run folder that has saved a model.")
    return found


def add_run(run: RunFolder) -> RunFolder:
    """List a run that is kept elsewhere. It is not copied, so one that is still growing can be followed."""
    run.settings()
    for known in runs():
        if known.path.samefile(run.path):
            return known
    target = run.path.resolve()
    write_atomically(unused_path(paths.runs_dir(), run.name, _LINK), os.fsencode(target))
    return RunFolder(target)


def add_model(path: Path) -> Path:
    read_card(path)
    content = path.read_bytes()
    for known in (bundled_models() | imported_models()).values():
        if known.stat().st_size == len(content) and known.read_bytes() == content:
            return known
    copy = unused_path(paths.imported_models_dir(), path.stem, SUFFIX)
    write_atomically(copy, content)
    return copy


def model_names(*models: Path) -> list[str]:
    """What to call these on one screen. A run's models go by the run."""
    return distinct_names([_name_and_place(model.absolute()) for model in models])


def _name_and_place(model: Path) -> tuple[str, Path]:
    for run in filter(RunFolder.exists, map(RunFolder, model.parents[:2])):
        if model == run.best:
            return run.name, run.path
        if model == run.last or model in run.snapshots():
            return f"{run.name} {re.sub(r'-0*(?=[0-9])', ' ', model.stem)}", run.path
    return model.stem, model
