"""What each command does. Each imports only what it needs, because imports are most of the start-up."""

import sys
import time
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from arcade_dqn.cli.terminal import print_table
from arcade_dqn.errors import ArcadeError, prints_to_stderr, say


def menu(_: Namespace) -> None:
    from arcade_dqn.app.failure import reported_without_terminal

    with reported_without_terminal():
        from arcade_dqn.app.start import open_menu

        open_menu()


def watch(options: Namespace) -> None:
    from arcade_dqn.app.start import open_watch

    open_watch(options.model)


def play(options: Namespace) -> None:
    from arcade_dqn.app.start import open_play

    open_play(options.model, options.left)


def _settings_given(options: Namespace) -> dict[str, Any]:
    from arcade_dqn.settings.run import FIELDS

    return {name: value for name in FIELDS if (value := getattr(options, name)) is not None}


def train(options: Namespace) -> None:
    started, saved = time.monotonic(), list[Path]()
    from arcade_dqn.launch.request import make_request

    request = make_request(_settings_given(options), options.config, options.out, options.resume)
    if not options.headless:
        from arcade_dqn.app.start import open_training

        return open_training(request)
    from arcade_dqn.launch.train import carry_out
    from arcade_dqn.training.stopping import Terminated

    try:
        with prints_to_stderr(), suppress(Terminated):  # a run that is saved has ended well
            carry_out(request, started, when_saved=saved.append)
    finally:
        for path in saved:
            print(path)


def sweep(options: Namespace) -> None:
    from arcade_dqn.launch.sweep import plan, sweep
    from arcade_dqn.settings.resolve import canonical

    shared, varied = _settings_given(options), {"seed": options.seeds} if options.seeds else {}
    for name, *values in options.vary:
        if not values:
            raise ArcadeError(f"--vary {name} has no values. Write them after it: --vary gamma 0.9 0.99")
        varied[canonical(name)] = [*varied.get(canonical(name), []), *values]
    for name in varied.keys() & shared.keys():
        raise ArcadeError(f"{name} is given both as one value and as several. Leave one out.")
    varied.setdefault("seed", [shared["seed"]] if "seed" in shared else [0, 1, 2])
    if options.jobs < 0:
        raise ArcadeError(f"jobs can't be {options.jobs}: it should be 1 or more.")
    requests = plan(options.out.expanduser(), shared, varied, options.config)
    if failures := sweep(requests, options.jobs, options.ray):
        raise ArcadeError(
            f"{len(failures)} of {len(requests)} runs failed or stopped. The same command tries those again."
        )
    print(options.out)


def teach(options: Namespace) -> None:
    from arcade_dqn.app.start import open_teach

    open_teach(options.run)


def follow(options: Namespace) -> None:
    from arcade_dqn.app.start import open_run

    open_run(options.run)


def eval(options: Namespace) -> None:
    from arcade_dqn.cli import classes

    classes.score(options)


def tournament(options: Namespace) -> None:
    from arcade_dqn.cli import classes

    classes.tournament(options)


def plot(options: Namespace) -> None:
    from arcade_dqn.runs.curves import Curves
    from arcade_dqn.runs.figure import save_figure
    from arcade_dqn.runs.library import find_runs

    if options.smooth < 0:
        raise ArcadeError(f"smooth can't be {options.smooth}: it should be 1 or more.")
    runs = [Curves.of(run) for source in options.runs for run in find_runs(source)]
    save_figure(runs, options.out.expanduser(), options.x, options.y, options.smooth)
    print(options.out)


def export(options: Namespace) -> None:
    from arcade_dqn.runs.export import export_episodes, export_model
    from arcade_dqn.runs.library import find_model, find_run
    from arcade_dqn.runs.model_file import SUFFIX

    if options.out.suffix.lower() == SUFFIX:
        export_model(find_model(options.run), options.out.expanduser())
    else:
        export_episodes(find_run(options.run), options.out.expanduser())
    print(options.out)


def record(options: Namespace) -> None:
    from arcade_dqn.play.recording import record

    with prints_to_stderr():
        path = record(
            options.model, options.out, options.seconds, options.left, options.saliency, options.seed
        )
    print(path)


def games(_: Namespace) -> None:
    from arcade_dqn.envs.atari.twelve import TWELVE
    from arcade_dqn.envs.shelf import OWN, shelf
    from arcade_dqn.runs.library import bundled_models
    from arcade_dqn.runs.model_file import read_card

    rows, bundled = [], bundled_models()
    for game in shelf():
        model = bundled.get(game.bundled_model)
        published = TWELVE[game.name].scores if game.name in TWELVE and game.section != OWN else {}
        scores = [
            *map(published.get, ("random", "human", "DQN")),
            read_card(model).scores.get("sticky") if model else None,
        ]
        figures = ("-" if score is None else f"{score:,.{int(abs(score) < 100)}f}" for score in scores)
        rows.append((game.title, game.id.env, model.stem if model else "-", *figures))
    print_table(rows, ("game", "id", "model", "random", "human", "DQN", "ours"), ("game", "id", "model"))
    say("Try `arcade-dqn play GAME` or `arcade-dqn train --env GAME`. DQN and ours had sticky actions.")


def runs(_: Namespace) -> None:
    from arcade_dqn.paths import runs_dir
    from arcade_dqn.runs import library
    from arcade_dqn.runs.words import clock, percent, signed

    rows: list[tuple[str, ...]] = []
    listed = library.runs()
    names = Counter(run.name for run in listed)
    for run in listed:
        name = run.name if names[run.name] == 1 else str(run.path)
        if s := run.status():
            rows.append(
                (
                    name,
                    s.label,
                    f"{s.step:,}",
                    clock(s.seconds),
                    signed(s.mean_score),
                    percent(s.points_won),
                    run.game_name(),
                )
            )
        else:
            rows.append((name, "not started", "-", "-", "-", "-", run.game_name()))
    if not rows:
        return print(f"No runs yet in {runs_dir()}. Start one with `arcade-dqn train`.")
    print_table(
        rows, ("run", "state", "steps", "time", "score", "points won", "game"), ("run", "state", "game")
    )
    say(f"Scores are the moving mean of training games. The runs are in {runs_dir()}.")


def presets(options: Namespace) -> None:
    from arcade_dqn.settings.presets import presets

    if options.name is None:
        return print_table([*presets().items()])
    from arcade_dqn.launch.request import in_use, make_request
    from arcade_dqn.runs.run_folder import config_text

    print(config_text(in_use(make_request({"preset": options.name}).settings)), end="")


def doctor(_: Namespace) -> None:
    from arcade_dqn.launch.doctor import examine

    for line in examine():
        print(line, flush=True)


def add_games(options: Namespace) -> None:
    from arcade_dqn.envs.modules import add
    from arcade_dqn.envs.registry import find_game

    if ".py:" in options.module:
        return print(find_game(options.module, may_import=True)["env"])
    if not (games := add(options.module.strip()).games):
        raise ArcadeError(
            f"{options.module} adds no game. When imported, it should give gymnasium.register a new id."
        )
    print(*games, sep="\n")


def install_launcher(_: Namespace) -> None:
    from arcade_dqn.cli import launcher

    if sys.platform != "linux":
        raise ArcadeError("Launchers are for Linux desktops. Here, make a shortcut to `arcade-dqn`.")
    for path in launcher.install():
        print(f"Wrote {path}")


def uninstall_launcher(_: Namespace) -> None:
    from arcade_dqn.cli import launcher

    print(*[f"Removed {path}" for path in launcher.uninstall()] or ["No launcher is installed."], sep="\n")


def emulator_worker(_: Namespace) -> None:
    from arcade_dqn.envs.workers import serve

    serve()
