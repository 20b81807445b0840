"""What is known of the twelve games that we measure: their names, their aims and published scores."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Facts(NamedTuple):
    title: str
    about: str
    scores: dict[str, float]  # by who made them


_FILE = Path(__file__).with_suffix(".toml")
TWELVE = {rom: Facts(**facts) for rom, facts in tomllib.loads(_FILE.read_text("utf-8")).items()}
