"""From a preset, a settings file and flags to one checked set of settings."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from arcade_dqn.config.presets import preset_values
from arcade_dqn.config.settings import BUDGETS, Settings
from arcade_dqn.errors import ArcadeError, unknown

LARGEST_FILE = 1_000_000


class Given(NamedTuple):
    """A value, and where the user wrote it."""

    value: Any
    place: str = ""


Layer = dict[str, Given]


def canonical(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def as_layer(values: Mapping[str, Any]) -> Layer:
    return {canonical(name): Given(value) for name, value in values.items() if value is not None}


def read_settings_file(path: Path) -> Layer:
    if not path.is_file():
        raise ArcadeError(f"There is no settings file at {path}.")
    if path.stat().st_size > LARGEST_FILE:
        raise ArcadeError(f"{path} is over 1 MB, too large for a settings file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ArcadeError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    lines = text.split("\n")
    try:
        # Decimals stay text for now, so that the count 100.000 is not taken for 100.
        values = tomllib.loads(text + "\n", parse_float=str)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, lines, str(error)) from None
    if not values:
        raise ArcadeError(f"{path} holds no settings. It may not have been saved.")
    layer: Layer = {}
    for key, value in values.items():
        starts_with_key = re.compile(rf"""[\s\["']*{re.escape(key)}["']?\s*[=\].]""")
        number = next((n for n, line in enumerate(lines, 1) if starts_with_key.match(line)), 1)
        place = f"{path}, line {number}: "
        if canonical(key) in layer:
            raise ArcadeError(f"{place}{canonical(key)} is set twice.")
        layer[canonical(key)] = Given(value, place)
    return layer


def _syntax_error(path: Path, lines: list[str], message: str) -> ArcadeError:
    found = re.search(r" \(at line (\d+), column \d+\)", message)
    if not found:
        return ArcadeError(f"{path} is not valid TOML: {message}.")
    line = lines[int(found[1]) - 1].strip()
    causes = {
        r"\xa0": "it holds a no-break space; type a plain one",
        r"=\s*-?\d+,\d": "write numbers without a comma, as 0.001 or 100000",
        r"=\s*\d+\s\d": "write numbers without spaces, as 100000",
        r"=\s*-?\.\d": "a number starts with a digit, as 0.5",
        r"(?i)=\s*(true|false|yes|no|on|off)\s*(#|$)": "write true or false, in lower case",
        r"[\u201c\u201d\u2018\u2019]": 'use straight quotes, as "cpu"',
        r"=\s*[A-Za-z]": 'put text in quotes, as "cpu"',
        r"^[^=]*$": "write a setting as name = value",
    }
    cause = message[: found.start()].lower()
    if "overwrite" in cause:
        cause = "this is set twice"
    else:
        cause = next((way for pattern, way in causes.items() if re.search(pattern, line)), cause)
    return ArcadeError(f"{path}, line {found[1]}: can't read `{line[:80]}`: {cause}.")


def resolve(*layers: Layer, default_preset: str = "pong") -> Settings:
    """Lay the given values over their preset, later layers on top."""
    named = [layer["preset"] for layer in layers if "preset" in layer]
    preset = named[-1] if named else Given(default_preset)
    try:
        return checked(as_layer(preset_values(str(preset.value))), *layers)
    except LookupError as error:
        raise ArcadeError(f"{preset.place}{error.args[0]}") from None


def checked(*layers: Layer) -> Settings:
    merged: Layer = {}
    for layer in layers:
        # Asking for 10 minutes must not leave the preset's own step budget in force.
        if any(name in layer for name in BUDGETS):
            merged = {name: given for name, given in merged.items() if name not in BUDGETS}
        merged |= layer
    for name, given in merged.items():
        if isinstance(given.value, dict):
            raise ArcadeError(f"{given.place}settings are not kept in sections. Remove the heading [{name}].")
        if name not in Settings.model_fields:
            raise ArcadeError(f"{given.place}{unknown('setting', name, Settings.model_fields)}")
    try:
        return Settings(**{name: given.value for name, given in merged.items()})
    except ValidationError as error:
        raise _value_error(error, merged) from None


def _value_error(error: ValidationError, merged: Layer) -> ArcadeError:
    first = error.errors()[0]
    reason = (
        first["msg"].removeprefix("Value error, ").replace("Input should", "it should").split(", unable")[0]
    )
    if not first["loc"]:
        return ArcadeError(f"These settings don't work: {reason}.")
    name = str(first["loc"][0])
    value, place = merged[name]
    if first["type"].endswith("_parsing") and "," in str(value):
        reason = "write numbers without a comma, as 0.001 or 100000"
    shown = value if value != "" else "empty"
    return ArcadeError(f"{place}{name} can't be {shown}: {reason}.")
