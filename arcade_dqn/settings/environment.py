"""The settings of a game: which one, by what rules, and what the agent sees of it."""

import ast
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from arcade_dqn.settings.fields import AnyCase, Count, Listed, Number, Part, setting


def _typed(text: str) -> Any:
    try:
        return {"true": True, "false": False}[text.lower()] if text.isalpha() else ast.literal_eval(text)
    except (KeyError, ValueError, SyntaxError):
        return None if text == "None" else text


def _arguments(given: Any) -> list[str]:
    """Spelled one way, so that equal games are equal."""
    if not isinstance(given, Mapping):
        pairs = [str(item).partition("=") for item in (given if isinstance(given, list | tuple) else [given])]
        if not all(key.strip().isidentifier() and equals for key, equals, _ in pairs):
            raise ValueError("each should read KEY=VALUE")
        given = {key.strip(): _typed(text.strip()) for key, _, text in pairs}
        if len(given) < len(pairs):
            raise ValueError("it names a key twice")
    if any(_typed(repr(value)) != value for value in given.values()):
        raise ValueError("each value should be a plain number, text, list or dictionary")
    return [f"{key}={value!r}" for key, value in sorted(given.items())]


class GameId(Part):
    """Game"""

    env: str = setting("", "an Atari game, a Gymnasium ID, MODULE:ID, or FILE.py:FUNCTION that makes one")
    env_source: str = setting("", "filled in for you: tells your own game from another with the same id")
    env_arg: Annotated[tuple[str, ...], BeforeValidator(_arguments)] = setting(
        (), "KEY=VALUE for gymnasium.make; may be repeated"
    )
    mode: Count | None = setting(None, "Atari: the cartridge's game variation", 0, 255)
    difficulty: Count | None = setting(None, "Atari: the console's difficulty switches", 0, 3)

    @property
    def arguments(self) -> dict[str, Any]:
        return {key: _typed(text) for key, _, text in (item.partition("=") for item in self.env_arg)}

    def __str__(self) -> str:
        switches = self.model_dump(include={"mode", "difficulty"}, exclude_none=True)
        details = [*(f"{name}={value}" for name, value in switches.items()), *self.env_arg]
        return f"{self.env} ({', '.join(details)})" if details else self.env


class Rules(Part):
    """Rules"""

    games: Count = setting(1, "games played side by side", 1, 1024)
    sticky: Number = setting(0.0, "Atari: chance that a frame repeats the last action", 0, 1)
    sticky_games: Number = setting(1.0, "Atari: share of the games that are sticky", 0, 1)
    late_sticky: bool = setting(False, "Atari: all games are sticky from late_steps on")
    noops: Count = setting(30, "Atari: a game starts with 1 to this many idle frames", 0, 1000)
    max_episode_steps: Count = setting(27_000, "a game that lasts this many steps is cut off", 1, 10**9)
    clip_rewards: bool = setting(False, "learn from the sign of the reward; scores stay as they are")
    squash_rewards: bool = setting(False, "learn from its square root, counted in the game's usual rewards")
    return_ends: Annotated[Literal["game", "life", "point"], AnyCase] = setting(
        "game", "the agent looks no further ahead than the end of this"
    )
    ending_cost: Number = setting(0.0, "that end takes this off the reward; scores stay as they are", 0, 1e6)
    league_scripted: Number = setting(0.0, "games for two: share played against scripts", 0, 1)
    league_snapshots: Number = setting(0.0, "games for two: share played against earlier snapshots", 0, 1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.league_scripted + self.league_snapshots > 1:
            raise ValueError("league_scripted and league_snapshots add up to more than 1")
        if self.clip_rewards and self.squash_rewards:
            raise ValueError("clip_rewards and squash_rewards are two ways to tame rewards; leave one out")
        return self

    @property
    def has_league(self) -> bool:
        return bool(self.league_scripted or self.league_snapshots)

    def opponent(self, index: int) -> Literal["snapshot", "script", "console"]:
        """Who the agent meets in one of the side-by-side games."""
        if index < round(self.league_snapshots * self.games):
            return "snapshot"
        in_league = index < round((self.league_snapshots + self.league_scripted) * self.games)
        return "script" if in_league else "console"


class View(Part):
    """What the agent sees and does"""

    observation: Annotated[Literal["pixels", "ram"], AnyCase] = setting("pixels", "Atari: what is seen")
    picture: bool = setting(False, "Gymnasium: the observation is a picture, and is not flattened")
    black: Number = setting(0.0, "Gymnasium: the value of a picture's darkest pixel")
    white: Number = setting(255.0, "Gymnasium: the value of its brightest")
    frame_skip: Count = setting(4, "Atari: frames for which an action is held", 1, 32)
    max_pool: bool = setting(True, "Atari: see the brighter of the last two frames, against flicker")
    fovea: Count = setting(
        0, "Atari: see this many cells a side around the player, in colour; 0 is off", 0, 64
    )
    motion: bool = setting(False, "Atari: the fovea also sees what has changed, and follows new colours")
    scene: str = Field(default="", repr=False, max_length=250_000)  # for the fovea: found as a run starts
    crop_top: Count = setting(0, "Atari: first screen row that is seen", 0, 249)
    crop_bottom: Count = setting(210, "Atari: first screen row below what is seen", 1, 250)
    height: Count = setting(84, "a taller picture is shrunk to this many rows", 1, 250)
    width: Count = setting(84, "a wider picture is shrunk to this many columns", 1, 160)
    shrink: Annotated[Literal["area", "tent"], AnyCase] = setting(
        "area", "tent shares a pixel between neighbouring cells, which keeps its exact place"
    )
    lanes: Annotated[tuple[Count, ...], Listed] = setting(
        (), "Atari: two paddles' first and last screen columns; each gets a column of the picture"
    )
    background: Count = setting(0, "grey level that becomes black", 0, 255)
    gain: Number = setting(1.0, "brightens the shrunken picture", 0.01, 1000)
    stack: Count = setting(4, "how many of the latest frames the network sees", 1, 16)
    past_actions: Count = setting(0, "how many of its own latest actions it sees", 0, 16)
    actions: Annotated[tuple[Annotated[Count, Field(ge=0, le=4095)], ...], Listed] = setting(
        (), "the game's actions to use; empty is all"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.picture and self.crop_bottom - self.crop_top < self.height:
            raise ValueError("crop_top and crop_bottom leave fewer rows than height")
        if len(set(self.actions)) < len(self.actions):
            raise ValueError("actions names an action twice")
        fits = len(self.lanes) == 4 and list(self.lanes) == sorted({*self.lanes} & {*range(160)})
        if self.lanes and not (fits and self.shrink == "tent" and self.width >= 4):
            raise ValueError("lanes needs four rising screen columns, shrink = tent and a width of 4 or more")
        if self.black >= self.white:
            raise ValueError("black should be below white")
        if 0 < self.fovea < 8:
            raise ValueError("fovea should be 0, or 8 or more")
        if self.fovea and (self.lanes or self.crop_top):
            raise ValueError("a fovea moves over the whole screen, so it can't have lanes or crop_top")
        return self

    @property
    def has_fovea(self) -> bool:
        return bool(self.fovea) and self.observation == "pixels"


PICTURE_SETTINGS = ("height", "width", "shrink", "background", "gain")
