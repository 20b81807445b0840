"""What was asked for: which settings, in which folder, new or resumed. All is checked before any work."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from arcade_dqn import own_code
from arcade_dqn.agents import own_networks
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.registry import DEFAULT, TEACHABLE, find_game, game_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.launch import origins
from arcade_dqn.runs.library import Source, find_run
from arcade_dqn.runs.run_folder import RunFolder, read_config
from arcade_dqn.settings.environment import GameId
from arcade_dqn.settings.learning import PlanningSettings, TableSettings
from arcade_dqn.settings.resolve import Given, Layer, as_layer, preset_layer, resolve
from arcade_dqn.settings.run import BUDGETS, OWN_CODE, Hardware, Settings, Teacher, without_folders
from arcade_dqn.settings.unused import check_all_obeyed, unused_settings
from arcade_dqn.training.clock import Clock

# All that a resumed run may change. The rest would make it another experiment on the same curve.
MAY_CHANGE = (
    *BUDGETS,
    *Hardware.model_fields,
    "checkpoint_seconds",
    "tensorboard",
    "average_share",
    "eval_share",
)
TABLES = (*TableSettings.kinds(), *PlanningSettings.kinds())


class Request(NamedTuple):
    settings: Settings
    run: RunFolder | None  # None: a new folder among the user's runs
    resumed: bool

    def is_spent(self) -> bool:
        """Whether this resumes a run that has used this much budget, and has nothing left to finish."""
        if not (self.run and self.resumed):
            return False
        status, state, budget = self.run.status(), self.run.checkpoints.glance(), self.settings.budget
        is_its_own = budget == self.run.settings().budget
        if is_its_own and not (status and status.state == "finished"):
            return False
        if is_its_own and state and budget == resolve(as_layer(state["settings"])).budget:
            return True
        used = [(status.step, status.episodes, status.seconds)] if status else []
        used += [(state["loop"]["step"], state["scoreboard"]["episodes"], state["seconds"])] if state else []
        clock = Clock(budget, self.settings.keeping.finalists > 1, 0)
        return any(clock.progress(*each) >= 1 for each in used)


def fresh_run(settings: Settings) -> RunFolder:
    """A new folder among the user's runs, named after its game, and after its preset if that says more."""
    game, preset = game_of(settings.game), settings.preset
    if preset.startswith(game.name):
        return RunFolder.fresh(preset)
    return RunFolder.fresh(game.name if preset == game.preset({}) else f"{game.name}-{preset}")


def unused(settings: Settings) -> dict[str, str]:
    return unused_settings(settings) | game_of(settings.game).unused_settings(settings.view)


def in_use(settings: Settings) -> dict[str, Any]:
    """As a settings file lists them."""
    idle = unused(settings)
    return {name: value for name, value in settings.flat().items() if name not in idle}


def make_request(
    values: Mapping[str, Any],
    config: Source | None = None,
    out: Source | None = None,
    resume: Source | None = None,
) -> Request:
    from_file = read_config(Path(config).expanduser(), obeys_edits=True) if config else {}
    # Importing runs code, so a file can't name a module.
    layers = [_with_its_game(from_file, may_import=False), _with_its_game(as_layer(values), may_import=True)]
    layers = [_with_its_code(layers[0], is_given=False), _with_its_code(layers[1], is_given=True)]
    run = None if out is None else RunFolder(Path(out).expanduser())
    if resume is not None:
        resumed = find_run(resume)
        if run and run.path.resolve() != resumed.path.resolve():
            raise ArcadeError("A resumed run goes on in its own folder. Leave out --out.")
        return Request(_with_code_found(_resumed_settings(resumed, layers)), resumed, True)
    if run:
        run.check_is_free()
    settings = _new_settings([origins.with_full_paths(layer) for layer in layers])
    return Request(_with_code_found(settings), run, False)


def _with_its_game(layer: Layer, may_import: bool) -> Layer:
    if "env" not in layer:
        return layer
    name, place = layer["env"]
    try:
        meant = find_game(name, may_import, _value([layer], "env_source") or "")
    except ArcadeError as error:
        raise ArcadeError(f"{place}{error}") from None
    implied = {name: Given(value, place) for name, value in ({"env_source": ""} | meant).items()}
    return implied | layer | {"env": implied["env"]}


def _with_its_code(layer: Layer, is_given: bool) -> Layer:
    """Only the user can give code. What a file names is looked for among what they have given."""
    loss = layer.get("loss", Given(""))
    if callable(loss.value) or re.search(r":|\.py$", str(loss.value)):
        layer = layer | {"loss": loss._replace(value="own"), "loss_function": loss}
    given = {name: layer[name].value for name in OWN_CODE if is_given and name in layer and layer[name].value}
    return layer | {
        name: Given(own_code.give(code, OWN_CODE[name], noted=True)) for name, code in given.items()
    }


def _with_code_found(settings: Settings) -> Settings:
    values = in_use(settings)
    if values.get("loss") == "own" and not values["loss_function"]:
        raise ArcadeError("For a loss of your own, give --loss FILE.py:NAME.")
    for name in filter(values.get, OWN_CODE):
        own_code.find(values[name], OWN_CODE[name])
    if values.get("network"):
        own_networks.note(values["network"])  # the run opens its own snapshots
    return settings


def _value(layers: list[Layer], name: str) -> Any:
    return next((layer[name].value for layer in reversed(layers) if name in layer), None)


def _new_settings(layers: list[Layer]) -> Settings:
    chosen = {name: str(given.value).strip().lower() for layer in layers for name, given in layer.items()}
    taken = origins.settings_of_choices(source) if (source := _value(layers, "choices_from")) else {}
    is_taught = chosen.get("teacher", taken.get("teacher", "game")) != "game"
    named = next((layer["preset"] for layer in (*layers[::-1], as_layer(taken)) if "preset" in layer), None)
    preset = preset_layer(named) if named else {}
    if model := _value(layers, "start_from"):
        taken |= origins.settings_of_model(model, is_taught or "teacher" in preset)

    game = _game_of([as_layer({"env": DEFAULT.id.env}), preset, as_layer(taken), *layers])
    usual = game.teachable.preset if is_taught and game.teachable else game.preset(chosen)
    preset = preset or preset_layer(Given(usual))
    fitted = game.fitted_settings({name: given.value for name, given in preset.items()})
    base = preset | as_layer(fitted) | as_layer(taken) | as_layer(game.id.flat())

    _check_learner(game, chosen.get("learner"), preset)
    settings = resolve(base, *layers)
    if _value([preset], "motion") and "stack" not in taken and not in_use(settings).get("motion"):
        settings = resolve(base | as_layer({"stack": 2}), *layers)  # or it could see no motion at all
    game.check(settings.rules, settings.view)
    _check_teacher(settings, game)
    check_all_obeyed(settings, idle := unused(settings), base, *layers)
    origins.check_origins_fit(settings, idle)
    if settings.learner.kind != "dqn" and settings.hardware.device == "cuda":
        raise ArcadeError("A table learns on the CPU. Leave out --device.")
    return settings


def _game_of(layers: list[Layer]) -> Game:
    names = GameId.model_fields
    given = {name: layer[name] for layer in layers for name in names if name in layer}
    return game_of(resolve(as_layer({"steps": 1}), given).game)


def _check_learner(game: Game, learner: str | None, preset: Layer) -> None:
    name, own = preset["preset"].value, _value([preset], "learner") or "dqn"
    if (learner or own) in TABLES and not game.has_numbered_states:
        raise ArcadeError(f"{learner or own} keeps a table, which needs numbered states. {game.id} has none.")
    if learner in ("dqn", *TABLES) and (learner == "dqn") != (own == "dqn"):
        raise ArcadeError(
            f"The preset {name} is for {own}, not {learner}. In its place, give --env {game.id.env}."
        )


def _check_teacher(settings: Settings, game: Game) -> None:
    if not isinstance(settings.teacher, Teacher):
        return
    if settings.rules.has_league or not game.hides_score(settings.view):
        presets = " or ".join(each.teachable.preset for each in TEACHABLE if each.teachable)
        raise ArcadeError(
            f"Teaching needs {' or '.join(each.title for each in TEACHABLE)}, with no league, and the "
            f"score cut out of the picture. Start from the preset {presets}."
        )
    if settings.teacher.clip_steps >= settings.rules.max_episode_steps // 2:
        raise ArcadeError(
            "clip_steps should be under half of max_episode_steps, so that clips fit in a game."
        )


def _resumed_settings(run: RunFolder, layers: list[Layer]) -> Settings:
    """The checkpoint knows what the run is. Its config.toml may have been edited, or cut short by a sync."""
    state = run.checkpoints.glance()
    base = as_layer(state["settings"] if state else run.settings().flat())
    before, now = resolve(base), dict(base)
    for layer in (read_config(run.config) if run.has_config() else {}, *layers):
        with suppress(ArcadeError):  # a run that has begun needs its origins no more
            layer = origins.with_full_paths(layer)
        now |= as_layer(dict.fromkeys(BUDGETS, 0) if layer.keys() & BUDGETS else {}) | layer
    settings = resolve(now)
    check_same_experiment(run, before, settings)
    check_all_obeyed(settings, unused(settings), base, *layers)
    return settings


def check_same_experiment(run: RunFolder, before: Settings, now: Settings) -> None:
    if game_of(before.game).module != game_of(now.game).module:
        raise ArcadeError(
            f"{run.path} plays another module's {before.game.env}, and a resumed run keeps that."
        )
    # Where a run's game and its origins lie differs from machine to machine.
    was, asked = without_folders(in_use(before)), without_folders(in_use(now))
    for values in (was, asked):  # a user's file may have been renamed too
        values |= {name: values[name].rpartition(":")[2] for name in OWN_CODE if name in values}
    for name in was | asked:
        if name not in (*MAY_CHANGE, "env_source") and was.get(name) != asked.get(name):
            raise ArcadeError(
                f"{run.path} was started with {name} = {was.get(name)}, and a resumed run "
                f"keeps that. Only {', '.join(MAY_CHANGE)} can change."
            )
