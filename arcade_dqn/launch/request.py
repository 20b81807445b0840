"""What was asked for: which settings, in which folder, new or resumed. All is checked before any work."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arcade_dqn.config import schedules
from arcade_dqn.config.machine import usable_cores
from arcade_dqn.config.presets import preset_values
from arcade_dqn.config.resolve import Layer, as_layer, checked, resolve
from arcade_dqn.config.settings import BUDGETS, Settings
from arcade_dqn.envs import BANANAS
from arcade_dqn.envs.catalog import (
    PONG,
    gives_pictures,
    has_numbered_states,
    is_bananas,
    rom_of,
    spaces_of,
)
from arcade_dqn.envs.emulator import cartridge
from arcade_dqn.errors import ArcadeError
from arcade_dqn.launch import origins
from arcade_dqn.launch.cores import suitable_games
from arcade_dqn.store.added_games import find_game, installed
from arcade_dqn.store.library import Source, find_run
from arcade_dqn.store.run_folder import RunFolder, read_config

# All that a resumed run may change. The rest would make it another experiment on the same curve.
MAY_CHANGE = (
    *BUDGETS,
    "device",
    "precision",
    "workers",
    "checkpoint_seconds",
    "tensorboard",
    "average_share",
)
SCORE_ROWS = 22  # at the top of Pong's screen


class Request(NamedTuple):
    settings: Settings
    run: RunFolder | None  # None: a new folder among the user's runs
    resumed: bool

    def is_spent(self) -> bool:
        """Whether this resumes a finished run without giving it more budget."""
        status = self.run.status() if self.run and self.resumed else None
        if not status or status.state != "finished":
            return False
        return schedules.progress(self.settings, status.step, status.episodes, status.seconds) >= 1


def make_request(
    values: Mapping[str, Any],
    config: Source | None = None,
    out: Source | None = None,
    resume: Source | None = None,
) -> Request:
    layers = [read_config(Path(config).expanduser()) if config else {}, as_layer(values)]
    for layer in layers:
        if "env" in layer:
            try:
                env = find_game(str(layer["env"].value), may_import=layer is layers[-1])  # never a file
                layer["env"] = layer["env"]._replace(value=env)
            except ArcadeError as error:
                raise ArcadeError(f"{layer['env'].place}{error}") from None
    run = None if out is None else RunFolder(Path(out).expanduser())
    if resume is not None:
        resumed = find_run(resume)
        if run and run.path.resolve() != resumed.path.resolve():
            raise ArcadeError("A resumed run goes on in its own folder. Leave out --out.")
        return Request(_resumed_settings(resumed, layers), resumed, True)
    if run:
        run.check_is_free()
    return Request(_new_settings(layers), run, False)


def _usual_preset(layers: list[Layer]) -> str:
    env, is_taught = _given(layers, "env") or PONG, _chosen(layers, "teacher") not in ("", "game")
    if is_taught and env in (PONG, BANANAS):
        return "teach-pong" if env == PONG else "teach-banana"
    if rom_of(env):
        if _chosen(layers, "observation") == "ram":
            return "atari-ram"
        return "pong" if env == PONG else "atari"
    if is_bananas(env):
        return "banana-pixels" if gives_pictures(env) else "banana-fast"
    if gives_pictures(env):
        return "picture"
    return "frozenlake-q" if has_numbered_states(env) else "vector"


def _new_settings(layers: list[Layer]) -> Settings:
    layers = [origins.with_full_paths(layer) for layer in layers]
    if source := _given(layers, "choices_from"):
        layers = [origins.settings_of_choices(source), *layers]
    if model := _given(layers, "start_from"):
        # A learned reward has a range of its own. Another range only scales the model's values.
        is_taught = resolve(*layers).teacher != "game"
        layers = [origins.settings_of_model(model, keep_value_range=not is_taught), *layers]
    rom = rom_of(installed(_given(layers, "env") or PONG))
    if rom != rom_of(PONG):  # screens differ in background and in height
        height = {"crop_bottom": cartridge(rom).screen_rows} if rom else {}
        layers = [as_layer({"input_offset": 0} | height), *layers]
    settings = resolve(*layers, default_preset=_usual_preset(layers))
    origins.check_origins_fit(settings)
    _check_fits_the_game(settings)
    if _given(layers, "games"):
        return settings
    return checked(as_layer(settings.model_dump() | {"games": suitable_games(settings, usable_cores())}))


def _given(layers: list[Layer], name: str) -> Any:
    return next((layer[name].value for layer in reversed(layers) if name in layer), None)


def _chosen(layers: list[Layer], name: str) -> str:
    return str(_given(layers, name) or "").strip().lower()


def _check_fits_the_game(settings: Settings) -> None:
    if settings.learner != "dqn" and not has_numbered_states(settings.env):
        raise ArcadeError(
            f"{settings.learner} keeps a table, which needs numbered states. {settings.env} has none."
        )
    if settings.learner != "dqn" and settings.device == "cuda":
        raise ArcadeError("A table learns on the CPU. Leave out --device.")
    if settings.env != PONG and preset_values(settings.preset).get("crop_top"):
        raise ArcadeError(
            f"The preset {settings.preset} is cut to fit Pong. Leave it out to train {settings.env}."
        )
    has_league = settings.league_scripted or settings.league_snapshots
    if has_league and (settings.env != PONG or settings.observation != "pixels"):
        raise ArcadeError("Self-play needs Pong, seen as pixels.")
    spaces_of(settings.env, settings)
    if settings.teacher == "game":
        return
    hides_score = (
        settings.env == PONG and settings.observation == "pixels" and settings.crop_top >= SCORE_ROWS
    )
    if has_league or not (hides_score or is_bananas(settings.env)):
        raise ArcadeError(
            "Teaching needs the bananas, or Pong against the console with the score cut out of the picture. "
            "Start from the preset teach-banana or teach-pong."
        )
    if settings.clip_steps >= settings.max_episode_steps // 2:
        raise ArcadeError(
            "clip_steps should be under half of max_episode_steps, so that clips fit in a game."
        )


def _resumed_settings(run: RunFolder, layers: list[Layer]) -> Settings:
    settings = checked(read_config(run.config), *layers)
    check_same_experiment(run, run.settings(), settings)
    installed(settings.env)
    return settings


def check_same_experiment(run: RunFolder, before: Settings, now: Settings) -> None:
    for name in Settings.model_fields:
        if name not in MAY_CHANGE and getattr(now, name) != getattr(before, name):
            raise ArcadeError(
                f"{run.path} was started with {name} = {getattr(before, name)}, and a resumed run "
                f"keeps that. Only {', '.join(MAY_CHANGE)} can change."
            )
