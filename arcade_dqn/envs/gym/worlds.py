"""What is known of the small worlds: their names, aims, keys and bundled models."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple


class World(NamedTuple):
    title: str
    about: str = ""
    keys: Mapping[str, int] = {}
    bundled_model: str = ""


_FILE = Path(__file__).with_suffix(".toml")
WORLDS = {env: World(**facts) for env, facts in tomllib.loads(_FILE.read_text("utf-8")).items()}
