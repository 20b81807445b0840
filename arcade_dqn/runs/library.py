"""Finding models and runs by name or path, and adding to the user's collection."""

import os
from pathlib import Path

from arcade_dqn import paths
from arcade_dqn.envs.registry import DEFAULT, MODEL_NICKNAMES
from arcade_dqn.errors import ArcadeError, say, unknown
from arcade_dqn.files import unused_path, write_atomically
from arcade_dqn.runs.model_file import SUFFIX, card_if_whole, read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.environment import GameId

Source = str | os.PathLike[str]
_LINK = ".link"  # a text file among the runs that holds the path of a run kept elsewhere


def bundled_models() -> dict[str, Path]:
    found = paths.bundled("models").glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(found, key=lambda p: (p.stem != DEFAULT.bundled_model, p))}


def bundled_model(name: str = DEFAULT.bundled_model) -> Path:
    return paths.bundled("models") / f"{MODEL_NICKNAMES.get(name, name)}{SUFFIX}"


def imported_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(paths.imported_models_dir().glob(f"*{SUFFIX}"))}


def runs() -> list[RunFolder]:
    """The user's runs, newest first."""
    entries = paths.runs_dir().glob("*")
    found = (
        RunFolder(Path(os.fsdecode(path.read_bytes())) if path.suffix == _LINK and path.is_file() else path)
        for path in entries
    )
    return sorted(
        filter(RunFolder.exists, found),
        key=lambda run: (run.metrics if run.metrics.exists() else run.path).stat().st_mtime,
        reverse=True,
    )


def models_of(game: GameId) -> dict[Path, str]:
    """The names of all models at hand that play this game."""
    named = [*bundled_models().items(), *imported_models().items(), *((run.name, run.best) for run in runs())]
    return {path: name for name, path in named if (card := card_if_whole(path)) and card.game == game}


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
    """The file for a bundled name, a model file, or a run (its best model). None is the default game's."""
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


def model_name(path: Path) -> str:
    """What to call a model on screen: a run's models go by the run."""
    run = next((run for run in map(RunFolder, path.absolute().parents[:2]) if run.exists()), None)
    is_the_runs = run and (path.absolute() in (run.best, run.last) or path.absolute() in run.snapshots())
    return run.name if run and is_the_runs else path.stem
