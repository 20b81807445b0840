"""What each command does. Each imports only what it needs, because imports are most of the start-up."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arcade_dqn.errors import ArcadeError


def _model(named: str | None) -> str | Path:
    from arcade_dqn.store.library import bundled_model

    return bundled_model("pong") if named is None else named


def menu(_: Namespace) -> None:
    from arcade_dqn.app.failure import reported_without_terminal

    with reported_without_terminal():
        from arcade_dqn.app.start import open_menu

        open_menu()


def watch(options: Namespace) -> None:
    from arcade_dqn.app.start import open_watch

    open_watch(_model(options.model))


def play(options: Namespace) -> None:
    from arcade_dqn.app.start import open_play

    open_play(options.model, options.left)


def _settings_given(options: Namespace) -> dict[str, Any]:
    from arcade_dqn.config.settings import Settings

    return {name: value for name in Settings.model_fields if (value := getattr(options, name)) is not None}


def train(options: Namespace) -> None:
    values = _settings_given(options)
    if options.headless:
        from arcade_dqn.training.api import train

        print(train(config=options.config, out=options.out, resume=options.resume, **values))
        return
    from arcade_dqn.app.start import open_training
    from arcade_dqn.launch.request import make_request

    request = make_request(values, options.config, options.out, options.resume)
    open_training(request.settings, request.run, request.resumed)


def sweep(options: Namespace) -> None:
    from arcade_dqn.training.sweep import plan, sweep

    varied = {"seed": options.seeds or ([0, 1, 2] if options.seed is None else [options.seed])}
    for name, *values in options.vary:
        if not values:
            raise ArcadeError(f"--vary {name} has no values. Write them after it: --vary gamma 0.9 0.99")
        varied[name] = values
    if options.jobs < 0:
        raise ArcadeError(f"jobs can't be {options.jobs}: it should be 1 or more.")
    requests = plan(options.out.expanduser(), _settings_given(options), varied, options.config)
    if failures := sweep(requests, options.jobs, options.ray):
        raise ArcadeError(
            f"{len(failures)} of {len(requests)} runs failed. The same command tries those again."
        )
    print(options.out)


def teach(options: Namespace) -> None:
    from arcade_dqn.app.start import open_teach

    open_teach(options.run)


def follow(options: Namespace) -> None:
    from arcade_dqn.app.start import open_run

    open_run(options.run)


def eval(options: Namespace) -> None:
    from arcade_dqn.play.evaluation import evaluate

    def show(finished: int) -> None:
        if sys.stderr.isatty():
            end = "\n" if finished == options.episodes else ""
            print(f"\r{finished} of {options.episodes} games played", end=end, file=sys.stderr, flush=True)

    result = evaluate(_model(options.model), options.episodes, options.sticky, options.seed, show)
    if options.json:
        print(json.dumps(asdict(result)))
        return
    print("Scores:", *(f"{score:g}" for score in result.scores))
    print(
        f"Mean {result.mean:+.2f} (std {result.std:.2f}) in {len(result.scores)} games "
        f"of {result.env}, sticky {result.sticky:g}"
    )


def plot(options: Namespace) -> None:
    from arcade_dqn.analysis.curves import Curves
    from arcade_dqn.analysis.figure import save_figure
    from arcade_dqn.store.library import find_runs

    runs = [Curves.of(run) for source in options.runs for run in find_runs(source)]
    save_figure(runs, options.out.expanduser(), options.x)
    print(options.out)


def export(options: Namespace) -> None:
    from arcade_dqn.analysis.export import export_csv
    from arcade_dqn.store.library import find_run

    export_csv(find_run(options.run), options.out.expanduser())
    print(options.out)


def record(options: Namespace) -> None:
    from arcade_dqn.play.recording import record

    print(
        record(
            _model(options.model), options.out, options.seconds, options.left, options.saliency, options.seed
        )
    )


def runs(_: Namespace) -> None:
    from arcade_dqn.analysis.words import clock, percent, signed
    from arcade_dqn.paths import runs_dir
    from arcade_dqn.store import library

    rows = [("run", "state", "steps", "time", "score", "points won")]
    for run in library.runs():
        if s := run.status():
            rows.append(
                (
                    run.name,
                    s.label,
                    f"{s.step:,}",
                    clock(s.seconds),
                    signed(s.mean_score),
                    percent(s.points_won),
                )
            )
        else:
            rows.append((run.name, "not started", "-", "-", "-", "-"))
    if len(rows) == 1:
        print(f"No runs yet in {runs_dir()}. Start one with `arcade-dqn train`.")
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(f"{cell:{'<' if n < 2 else '>'}{widths[n]}}" for n, cell in enumerate(row)))
    print(f"Scores are the moving mean of training games. The runs are in {runs_dir()}.", file=sys.stderr)


def presets(options: Namespace) -> None:
    from arcade_dqn.config.presets import presets

    if options.name is None:
        for name, about in presets().items():
            print(f"{name:<18}{about}")
        return
    import tomli_w

    from arcade_dqn.config.resolve import resolve

    print(tomli_w.dumps(resolve(default_preset=options.name).model_dump()), end="")


def add_games(options: Namespace) -> None:
    from arcade_dqn.store.added_games import add_games

    print(*add_games(options.module), sep="\n")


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
    from arcade_dqn.envs.pool import serve
    from arcade_dqn.store.added_games import installed

    serve(installed)
