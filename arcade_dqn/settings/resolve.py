"""From a preset, a settings file and flags to one checked set of settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError

from arcade_dqn.errors import ArcadeError, unknown
from arcade_dqn.settings.fields import lower_case
from arcade_dqn.settings.presets import preset_values
from arcade_dqn.settings.run import BUDGETS, FIELDS, OWN_CODE, VARIANTS, Settings


class Given(NamedTuple):
    """A value, and where in a file the user wrote it."""

    value: Any
    place: str = ""


Layer = dict[str, Given]

_LINEAR = {"epsilon_schedule": "linear", "epsilon_steps": 0, "epsilon_share": 0, "epsilon_finds": 0}
_OF_WHOLE_SCREENS = ("height", "width", "background", "gain", "crop_top", "crop_bottom", "lanes")
# What giving a setting does to those beneath it that would otherwise overrule it.
MAKES_WAY: dict[str, dict[str, Any]] = {
    **{name: dict.fromkeys(BUDGETS, 0) for name in BUDGETS},
    "gamma": {"late_gamma": 0},
    "sticky": {"sticky_games": 1, "late_sticky": False},
    "sticky_games": {"late_sticky": False},
    "epsilon_steps": _LINEAR,
    "epsilon_share": _LINEAR,
    "epsilon_decay": {"epsilon_schedule": "decay", "decay_episodes": 0},
    "network": {"past_actions": 0, "flipped_actions": ()},
    "clip_rewards": {"squash_rewards": False},
    "squash_rewards true": {"clip_rewards": False},
    "reward": {"clip_rewards": False, "squash_rewards": False, "ending_cost": 0, "value_range": 0},
    "conv": {"focus_rows": 0},
    "actions": {"flipped_actions": ()},
    **{name: {"fovea": 0} for name in (*_OF_WHOLE_SCREENS, "league_scripted", "league_snapshots")},
    "shrink area": {"lanes": (), "focus_rows": 0, "fovea": 0},
    "shrink tent": {"fovea": 0},
    "value_bins": {"loss": "histogram"},
    "value_range": {"normalise_rewards": False},
    "return_ends game": {"value_range": 0},
    "return_ends life": {"value_range": 0},
    "input_offset": {"normalise_observations": False},
    "input_scale": {"normalise_observations": False},
    "best_by episode": {"finalists": 0},
}
# At 0, these leave their variant for another.
_SWITCHES = {
    "value_bins": ("loss", "histogram", "huber"),
    "epsilon_decay": ("epsilon_schedule", "decay", "linear"),
}


def canonical(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def as_layer(values: Mapping[str, Any]) -> Layer:
    return {canonical(name): Given(value) for name, value in values.items() if value is not None}


def preset_layer(preset: Given) -> Layer:
    try:
        return as_layer(preset_values(str(preset.value)))
    except ArcadeError as error:
        raise ArcadeError(f"{preset.place}{error}") from None


def resolve(base: Layer, *layers: Layer) -> Settings:
    """Lays what the user gave over the base, later layers on top."""
    merged = dict(base)
    for layer in layers:
        for name, given in layer.items():
            if name in _SWITCHES and is_off(name, given.value):
                choice, this, other = _SWITCHES[name]
                merged |= {choice: Given(other)} if merged.get(choice, Given("")).value == this else {}
            elif name not in OWN_CODE or given.value:
                if name == "network" and merged.get("loss", Given("")).value == "histogram":
                    merged["loss"] = Given("huber")  # it gives one number for each action
                with_value = f"{name} {as_text(given.value)}"
                merged |= as_layer(MAKES_WAY.get(name) or MAKES_WAY.get(with_value, {}))
        merged |= layer
    for name, given in merged.items():
        if isinstance(given.value, dict) and name != "env_arg":
            raise ArcadeError(f"{given.place}settings are not kept in sections. Remove the heading [{name}].")
        if name not in FIELDS:
            raise ArcadeError(f"{given.place}{unknown('setting', name, FIELDS)}")
        if lower_case(given.value) not in (kinds := kinds_of(name) or [lower_case(given.value)]):
            raise _refusal(name, given, f"it should be one of {', '.join(kinds)}")
    try:
        return Settings.from_flat({name: given.value for name, given in merged.items()})
    except ValidationError as error:
        first = error.errors()[0]
    reason = (
        first["msg"].removeprefix("Value error, ").replace("Input should", "it should").split(", unable")[0]
    )
    if not first["loc"]:
        raise ArcadeError(f"These settings don't work: {reason}.")
    name = str(first["loc"][0])
    if first["type"].endswith("_parsing") and "," in str(merged[name].value):
        reason = "write numbers without a comma, as 0.001 or 100000"
    raise _refusal(name, merged[name], reason)


def kinds_of(name: str) -> list[str]:
    """The values of a setting that picks a variant; none for any other."""
    return [kind for part in VARIANTS.get(name, ()) for kind in part.kinds()]


def _refusal(name: str, given: Given, reason: str) -> ArcadeError:
    shown = given.value if given.value != "" else "empty"
    return ArcadeError(f"{given.place}{name} can't be {shown}: {reason}.")


def as_text(value: Any) -> str:
    """The same for a value however it was written."""
    with suppress(TypeError, ValueError):
        return f"{float(value):g}"
    return str(list(value) if isinstance(value, tuple) else lower_case(value))


def is_off(name: str, value: Any) -> bool:
    """Such a value asks for nothing, so it is obeyed whatever else is set."""
    default, text = FIELDS[name].default, as_text(value)
    is_neutral = (
        default is not True and text == as_text(default) and text in ("1", "auto", "game", "snapshot")
    )
    return is_neutral or (default is not None and text in ("0", "false", "", "[]", "{}"))
