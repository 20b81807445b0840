"""A model is one safetensors file. Its card, in the metadata, says all that is needed to play it."""

import json
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from arcade_dqn.envs.game import Spaces
from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import FORMAT, check_format, write_atomically
from arcade_dqn.runs import migration
from arcade_dqn.settings.environment import GameId, View
from arcade_dqn.settings.learning import Architecture, Histogram

SUFFIX = ".safetensors"
PICKLE_SUFFIXES = (".pth", ".pt", ".pkl", ".pickle", ".ckpt")
_KEY = "arcade_dqn"


class Training(BaseModel):
    """How the model came to be."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    settings: dict[str, Any]
    step: int
    seconds: float
    score: float | None = None  # the moving mean of its training games
    points_won: float | None = None  # its share of the latest points in them


class ModelCard(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    game: GameId
    view: View
    network: Architecture | None  # none for a table
    bins: Histogram | None = None
    frame_shape: tuple[Annotated[int, Field(ge=1, le=10**7)], ...] = Field(min_length=1, max_length=3)
    frame_type: Literal["uint8", "int8", "float32", "float64"]
    actions: tuple[int, ...] = Field(min_length=1, max_length=4096)
    masked: bool = False
    training: Training
    scores: dict[Literal["plain", "sticky"], float] = {}  # means of evaluation games, where measured

    @property
    def spaces(self) -> Spaces:
        return Spaces(self.frame_shape, self.frame_type, self.actions, self.masked)


def write_model(path: Path, card: ModelCard, weights: dict[str, np.ndarray]) -> None:
    write_atomically(path, save(weights, {_KEY: json.dumps({"format": FORMAT} | card.model_dump())}))


def damaged(path: Path, cause: str) -> ArcadeError:
    return ArcadeError(f"{path} is not a usable model. {cause}")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    if path.suffix.lower() in PICKLE_SUFFIXES:
        raise ArcadeError(
            f"{path} is a pickled file, which can run any code when it is opened, so it was left unopened. "
            f"Arcade DQN plays the {SUFFIX} files that it trains."
        )
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except SafetensorError:
        if zipfile.is_zipfile(path):
            raise ArcadeError(
                f"{path} is a zip file. Unpack it, and give the {SUFFIX} file from it."
            ) from None
        raise damaged(path, "It is cut off, damaged or not a safetensors file. Copy it again.") from None


def read_card(path: Path) -> ModelCard:
    with _opened(path) as file:
        text = (file.metadata() or {}).get(_KEY)
    if text is None:
        raise damaged(path, "It is a safetensors file, but Arcade DQN did not make it.")
    try:
        values = json.loads(text)
        check_format(values["format"], path)
        return ModelCard.model_validate(migration.card(values))
    except ValidationError as error:
        first = error.errors()[0]
        raise damaged(
            path, f"Its card's {'.'.join(map(str, first['loc']))} is wrong: {first['msg']}."
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise damaged(path, "Its card can't be read.") from None


def card_if_whole(path: Path) -> ModelCard | None:
    try:
        return read_card(path)
    except (ArcadeError, OSError):
        return None


def read_weights(
    path: Path, shapes: Mapping[str, tuple[int, ...]], extras: Collection[str] = ()
) -> dict[str, np.ndarray]:
    """The weights, once the file's header shows that they have these shapes, and any of the extras."""
    with _opened(path) as file:
        slices = {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        kinds = {part.get_dtype() for name, part in slices.items() if name not in extras}
        found = {name: tuple(part.get_shape()) for name, part in slices.items() if name not in extras}
        if found != shapes or not kinds <= {"F32", "F64", "I64", "BOOL"}:
            raise damaged(path, "Its weights don't fit the network that its card describes.")
        weights = {name: file.get_tensor(name) for name in slices}
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise damaged(path, "Some of its weights are not numbers.")
    return weights
