"""What a new run takes from elsewhere: a model to start from, and another run's choices."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from arcade_dqn.errors import ArcadeError
from arcade_dqn.runs.library import find_model, find_run
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.environment import GameId
from arcade_dqn.settings.resolve import Layer
from arcade_dqn.settings.run import Settings
from arcade_dqn.teaching.choices import Choices

FINDERS: dict[str, Callable[[str], Path]] = {
    "start_from": find_model,
    "choices_from": lambda name: find_run(name).path,
}
KNOWING_EPSILON = 0.1  # a model that can play has little to gain from acting at random


def with_full_paths(layer: Layer) -> Layer:
    return layer | {
        name: given._replace(value=str(FINDERS[name](str(given.value)).resolve()))
        for name, given in layer.items()
        if name in FINDERS and given.value != ""
    }


def settings_of_choices(source: str) -> dict[str, Any]:
    """Those of the run in which they were made, with no script to add any."""
    if not Choices(Path(source)).standing():
        raise ArcadeError(f"{source} holds no choices. Give a run that was taught.")
    values = RunFolder(Path(source)).settings().flat() | {"teacher": "person"}
    return {name: value for name, value in values.items() if name not in ("seed", "device", "workers")}


def settings_of_model(source: str, is_taught: bool) -> dict[str, Any]:
    card = read_card(Path(source))
    if not card.network:
        raise ArcadeError(f"{source} is a table. Only a network's run can start from a model.")
    values = card.game.flat() | card.view.flat() | card.network.flat()
    if card.bins:
        values |= card.bins.flat("loss")
        if is_taught:  # a learned reward has its own range. Another only scales the model's values.
            del values["value_range"]
    else:
        values["loss"] = "squared" if card.training.settings.get("loss") == "squared" else "huber"
    return values | {"epsilon_start": KNOWING_EPSILON}


def check_origins_fit(settings: Settings, unused: dict[str, str]) -> None:
    values, needed = settings.flat(), {}
    if source := settings.start_from:
        theirs = settings_of_model(source, is_taught=True)
        free = {"epsilon_start", *GameId.model_fields, "loss"} - {"env"}
        needed[source] = {"value_bins": None} | {name: theirs[name] for name in theirs.keys() - free}
        if theirs["network"] and values["network"]:  # its probe will tell if this is the same one
            del needed[source]["network"]
    if source := values.get("choices_from", ""):
        taught = RunFolder(Path(source)).settings()
        fixed = {"env", "clip_steps", *taught.view.flat()} - {"stack", "past_actions"}
        needed[source] = {name: value for name, value in taught.flat().items() if name in fixed}
    for source, theirs in needed.items():
        for name in sorted(theirs):
            if values.get(name) != theirs[name] and (name not in unused or name == "value_bins"):
                raise ArcadeError(f"{source} needs {name} = {theirs[name] or 0}, not {values.get(name, 0)}.")
