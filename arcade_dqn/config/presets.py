"""Presets: named overlays on the default settings, kept as data in presets.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from arcade_dqn.errors import unknown


@cache
def _presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))


def presets() -> dict[str, str]:
    """Each preset's name, and what it is for."""
    return {name: values["about"] for name, values in _presets().items()}


def preset_values(name: str) -> dict[str, Any]:
    key = name.strip().lower()
    if key not in _presets():
        raise LookupError(str(unknown("preset", name, _presets(), "`arcade-dqn presets` lists them.")))
    values = dict(_presets()[key], preset=key)
    del values["about"]
    base = values.pop("extends", None)
    return preset_values(base) | values if base else values
