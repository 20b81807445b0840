"""The commands and their flags."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin

from arcade_dqn import __version__
from arcade_dqn.errors import ArcadeError, unknown
from arcade_dqn.paths import WORKER_COMMAND

MODEL_HELP = "a bundled name, a model file or a run folder (default: the menu's)"
CLASS_HELP = "or a folder or zip of hand-ins"
ABBREVIATIONS = {"--lr": "--learning-rate", "--eps": "--epsilon-end", "--tau": "--target-tau"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ArcadeError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="arcade-dqn",
        description="Watch a Deep Q-Network play Atari, play against it, and train your own. "
        "With no command, the window opens on its menu.",
    )
    parser.add_argument("--version", action="version", version=f"arcade-dqn {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    watch = command("watch", "the agent against the console; take its paddle at any moment")
    watch.add_argument("model", nargs="?", metavar="MODEL", help=MODEL_HELP)

    play = command("play", "you against the agent: in one game for two, or side by side")
    play.add_argument("model", nargs="?", metavar="GAME_OR_MODEL", help=f"any game, or {MODEL_HELP}")
    play.add_argument("--left", metavar="MODEL", help="a second model takes your place")

    train = command("train", "train an agent, in the window or without one")
    train.usage = "%(prog)s [--headless] [--config FILE] [--out DIR | --resume DIR] [--SETTING VALUE ...]"
    train.epilog = "A preset gives each setting its value: `arcade-dqn presets NAME` prints them."
    train.add_argument("--headless", action="store_true", help="train here, with no window")
    train.add_argument("--config", metavar="FILE", help="a TOML file of settings; flags win over it")
    train.add_argument("--out", metavar="DIR", help="a new or empty folder (default: among your runs)")
    train.add_argument(
        "--resume", metavar="DIR", help="go on with a run; a budget given here is its new total"
    )

    sweep = command("sweep", "train seeds times settings, as ordinary runs")
    sweep.usage = "%(prog)s --out DIR [--seeds N ...] [--vary SETTING VALUE ...] [--SETTING VALUE ...]"
    sweep.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets a folder for each run")
    sweep.add_argument("--seeds", nargs="+", metavar="N", help="default: 0 1 2")
    sweep.add_argument(
        "--vary", nargs="+", action="append", default=[], metavar=("SETTING", "VALUE"), help="may be repeated"
    )
    sweep.add_argument(
        "--jobs", type=int, default=0, metavar="N", help="runs at a time (default: by the cores)"
    )
    sweep.add_argument("--ray", metavar="ADDRESS", help="train on this Ray cluster: HOST:PORT, or auto")
    sweep.add_argument("--config", metavar="FILE", help="a TOML file of settings that all runs share")
    for name, subparser in (("train", train), ("sweep", sweep)):
        if name in arguments:  # the other commands need not wait for pydantic
            _add_settings(subparser)

    teach = command("teach", "teach an agent by choosing between clips")
    teach.add_argument("run", nargs="?", metavar="RUN", help="a run to go on teaching (default: a new one)")

    follow = command("follow", "open the window on a run that something else is writing")
    follow.add_argument("run", metavar="RUN", help="a run's folder or name")

    evaluate = command("eval", "score a model over whole games, or a class's models on the same ones")
    evaluate.add_argument("models", nargs="*", metavar="MODEL_OR_FOLDER", help=f"{MODEL_HELP}; {CLASS_HELP}")
    evaluate.add_argument("--episodes", type=int, default=20, metavar="N", help="games to play (default: 20)")
    evaluate.add_argument("--sticky", type=float, metavar="P", help="sticky actions (default: 0.25 on Atari)")
    evaluate.add_argument("--max-episode-steps", type=int, metavar="N", help="default: as in its training")

    tournament = command("tournament", "play models against each other in a game for two, and rank them")
    tournament.add_argument(
        "models", nargs="+", metavar="MODEL_OR_FOLDER", help=f"models or runs, {CLASS_HELP}"
    )
    tournament.add_argument("--rounds", type=int, default=6, metavar="N", help="bouts for each (default: 6)")
    tournament.add_argument(
        "--window", action="store_true", help="show the table there, and play any pairing"
    )
    for scoring in (evaluate, tournament):
        scoring.add_argument("--seed", type=int, default=0, metavar="N", help="seeds the games (default: 0)")
        scoring.add_argument("--env", metavar="GAME", help="the game to play (default: that of most)")
        scoring.add_argument("--csv", type=_path, metavar="FILE", help="also write the table to a .csv file")
        scoring.add_argument("--json", action="store_true", help="print JSON")

    plot = command("plot", "curves of one run or several")
    plot.add_argument("runs", nargs="+", metavar="RUN", help="a run's folder or name, or a sweep's folder")
    plot.add_argument("--out", type=Path, required=True, metavar="FILE", help=".png, .svg, .pdf or .jpg")
    plot.add_argument(
        "--x", choices=("steps", "episodes", "seconds"), default="steps", help="the horizontal axis"
    )

    plot.add_argument("--y", choices=("score", "eval", "loss", "q"), default="score", help="what is drawn")
    plot.add_argument("--smooth", type=int, default=0, metavar="N", help="draw the mean of the last N points")

    export = command("export", "a run's episodes as CSV, or its best model as a file to hand in")
    export.add_argument("run", metavar="RUN", help="a run's folder or name")
    export.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv or .safetensors file")

    record = command("record", "save a clip of a model at play")
    record.add_argument("model", nargs="?", metavar="MODEL", help=MODEL_HELP)
    record.add_argument("--out", type=Path, required=True, metavar="FILE", help=".mp4 or .gif")
    record.add_argument(
        "--seconds", type=float, default=30, metavar="X", help="0 is a whole game (default: 30)"
    )
    record.add_argument("--left", metavar="MODEL", help="a second model takes the console's place")
    record.add_argument("--saliency", action="store_true", help="show which pixels the decisions rest on")
    record.add_argument("--seed", type=int, default=0, metavar="N", help="seeds the game (default: 0)")

    for opening in (watch, play, follow, evaluate, tournament, record):
        opening.add_argument(
            "--network", dest="networks", action="append", metavar="FILE.py:NAME",
            help="the network of your own that a model was trained with; may be repeated",
        )  # fmt: skip

    command("doctor", "what it will train on, and a short proof that this works")
    command("games", "every game, with its bundled model and reference scores")
    command("runs", "list your runs")
    presets = command("presets", "list the presets, or print one as a settings file")
    presets.add_argument("name", nargs="?", metavar="NAME")
    add_games = command("add-games", "make the Gymnasium games of a package, or of your own file, known")
    add_games.add_argument(
        "module", metavar="MODULE", help="a name to import, a .py file, or FILE.py:FUNCTION"
    )
    command("install-launcher", "put the app in the applications menu and on the desktop")
    command("uninstall-launcher", "take it out again")

    if arguments and arguments[0] == WORKER_COMMAND:
        return argparse.Namespace(command=arguments[0])
    if arguments and not arguments[0].startswith("-") and arguments[0] not in subparsers.choices:
        raise unknown("command", arguments[0], subparsers.choices, "`arcade-dqn --help` lists them.")
    options, extras = parser.parse_known_args(arguments)
    if extras:
        chosen = subparsers.choices.get(options.command, parser)
        flags = re.findall(r"--[a-z-]+", chosen.format_help())
        kind = "option" if extras[0].startswith("-") else "argument"
        typed = extras[0].split("=")[0]
        if ABBREVIATIONS.get(typed) in flags:
            raise ArcadeError(f"Unknown option '{typed}'. Did you mean '{ABBREVIATIONS[typed]}'?")
        raise unknown(kind, typed, flags, f"See `{chosen.prog} --help`.")
    return options


def _add_settings(train: argparse.ArgumentParser) -> None:
    """A flag for each setting. Values stay text here: the settings class reads and checks them."""
    from arcade_dqn.settings.resolve import kinds_of
    from arcade_dqn.settings.run import FIELDS, HEADINGS

    sections: dict[str | None, Any] = {}
    for name, field in FIELDS.items():
        kind: Any = field.annotation
        options: dict[str, Any] = {"metavar": {int: "N", float: "X", str: "NAME"}.get(kind, "A,B")}
        if kind is bool:
            options = {"action": argparse.BooleanOptionalAction}
        elif get_origin(kind) is Literal:
            options = {"metavar": "|".join(kinds_of(name) or get_args(kind))}
        elif name == "env_arg":
            options = {"metavar": "KEY=VALUE", "action": "append"}
        elif name in ("network", "reward"):
            options = {"metavar": "FILE.py:NAME"}
        elif field.default is None:
            options = {"metavar": "N"}
        if HEADINGS[name] not in sections:
            sections[HEADINGS[name]] = train.add_argument_group(HEADINGS[name])
        description = (field.description or "").replace("%", "%%")
        sections[HEADINGS[name]].add_argument(f"--{name.replace('_', '-')}", help=description, **options)
