"""Presets: named sets of settings. Each game's folder has its own in presets.toml.

A preset lists what differs from the defaults, or from the preset that it extends.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from arcade_dqn.errors import unknown


@cache
def _presets() -> dict[str, dict[str, Any]]:
    files = sorted(Path(__file__).parent.parent.glob("envs/*/presets.toml"))
    return {name: each for file in files for name, each in tomllib.loads(file.read_text("utf-8")).items()}


def presets() -> dict[str, str]:
    """Each preset's name, and what it is for."""
    return {name: values["about"] for name, values in _presets().items()}


def preset_values(name: str) -> dict[str, Any]:
    key = name.strip().lower()
    if key not in _presets():
        raise unknown("preset", name, _presets(), "`arcade-dqn presets` lists them.")
    values = dict(_presets()[key], preset=key)
    del values["about"]
    base = values.pop("extends", None)
    return preset_values(base) | values if base else values
