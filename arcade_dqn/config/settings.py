"""Every setting of a run. A description here is its line in --help.

The defaults are a textbook DQN; presets lay changes over them. Saved models and runs leave out
settings that are newer than they are, so a default must never change once it is released.
"""

from __future__ import annotations

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

BUDGETS = ("steps", "episodes", "minutes")
# A table is the network with these settings, and it learns from single steps.
A_TABLE: dict[str, object] = {
    "stack": 1,
    "past_actions": 0,
    "conv": (),
    "band_filters": 0,
    "hidden": (),
    "dueling": False,
}
A_TABLE |= {"value_bins": 0, "input_scale": 1, "n_step": 1, "double": False, "action_gap": 0}
A_TABLE |= {"teacher": "game", "start_from": "", "picture": False, "input_offset": 0}


def _refuse_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def _count(value: Any) -> Any:
    """People write counts as 1e5 or 100_000 too."""
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d+", value.strip()):
        return float(value)
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value.strip()):
        raise ValueError("it should be a whole number, written without a point")
    return _refuse_yes_or_no(value)


def _items(value: Any) -> Any:
    if isinstance(value, str):
        return value.strip("[]() ").replace(",", " ").split()
    return [value] if isinstance(value, int) else value


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower_case)
Listed = BeforeValidator(_items)
Count = Annotated[int, BeforeValidator(_count)]
Number = Annotated[float, BeforeValidator(_refuse_yes_or_no)]
Place = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, PurePath) else value)]
Width = Annotated[Count, Field(ge=1, le=4096)]
Index = Annotated[Count, Field(ge=0, le=4095)]


def setting(default: Any, description: str, low: float | None = None, high: float | None = None) -> Any:
    return Field(default, description=description, ge=low, le=high)


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


G = TypeVar("G", bound=Group)


class Run(Group):
    """Run"""

    preset: Annotated[str, AnyCase] = setting("pong", "the settings to start from; see `arcade-dqn presets`")
    seed: Count = setting(0, "seeds the games, the network and exploration", 0, 2**32 - 1)
    steps: Count = setting(0, "budget in decisions of the agent; 0 is no limit", 0, 10**12)
    episodes: Count = setting(0, "budget in finished games; 0 is no limit", 0, 10**9)
    minutes: Number = setting(0.0, "budget in minutes by the clock; 0 is no limit", 0, 10**6)
    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = setting("auto", "where the network learns")
    precision: Annotated[Literal["auto", "float32", "bfloat16"], AnyCase] = setting(
        "auto", "auto takes bfloat16 on a CPU that is faster with it"
    )
    workers: Count = setting(-1, "emulator processes; -1 suits the cores, 0 plays in the learner's", -1, 256)
    start_from: Place = setting("", "a model whose weights, view and network the run starts with")
    snapshots: Count = setting(20, "models saved along the way, evenly spaced", 1, 1000)
    finalists: Count = setting(0, "how many late snapshots play trial games for `best`", 0, 32)
    best_by: Annotated[Literal["snapshot", "episode"], AnyCase] = setting(
        "snapshot", "episode keeps as `best` the model at the highest moving mean"
    )
    mean_window: Count = setting(100, "episodes in the moving mean of the score", 1, 100_000)
    checkpoint_seconds: Number = setting(45.0, "time between checkpoints", 0.1, 86_400)
    tensorboard: bool = setting(False, "also write TensorBoard events into the run folder")


class Rules(Group):
    """Game"""

    env: str = setting("ALE/Pong-v5", "an Atari game, or a Gymnasium ID or MODULE:ID with discrete actions")
    games: Count = setting(1, "games played side by side", 1, 1024)
    sticky: Number = setting(0.0, "Atari: chance that a frame repeats the last action", 0, 1)
    sticky_games: Number = setting(1.0, "Atari: share of the games that are sticky", 0, 1)
    late_sticky: bool = setting(False, "Atari: all games are sticky from late_steps on")
    noops: Count = setting(30, "Atari: a game starts with 1 to this many idle frames", 0, 1000)
    max_episode_steps: Count = setting(27_000, "a game is cut off after this many steps", 1, 10**9)
    clip_rewards: bool = setting(False, "learn from the sign of the reward; scores stay as they are")
    return_ends: Annotated[Literal["game", "life", "point"], AnyCase] = setting(
        "game", "the agent looks no further ahead than the end of this"
    )
    league_scripted: Number = setting(0.0, "Pong: share of the games against scripted players", 0, 1)
    league_snapshots: Number = setting(0.0, "Pong: share of the games against earlier snapshots", 0, 1)


class View(Group):
    """What the agent sees and does"""

    observation: Annotated[Literal["pixels", "ram"], AnyCase] = setting("pixels", "Atari: what is seen")
    picture: bool = setting(False, "Gymnasium: the observation is a picture, and is not flattened")
    frame_skip: Count = setting(4, "Atari: frames for which an action is held", 1, 32)
    max_pool: bool = setting(True, "Atari: see the brighter of the last two frames, against flicker")
    crop_top: Count = setting(0, "Atari: first screen row that is seen", 0, 249)
    crop_bottom: Count = setting(210, "Atari: first screen row below what is seen", 1, 250)
    height: Count = setting(84, "rows of the shrunken picture", 1, 250)
    width: Count = setting(84, "columns of the shrunken picture", 1, 160)
    shrink: Annotated[Literal["area", "tent"], AnyCase] = setting(
        "area", "tent shares a pixel between neighbouring cells, which keeps its exact place"
    )
    background: Count = setting(0, "Atari: grey level that becomes black", 0, 255)
    gain: Number = setting(1.0, "Atari: brightens the shrunken picture", 0.01, 1000)
    stack: Count = setting(4, "how many of the latest frames the network sees", 1, 16)
    past_actions: Count = setting(0, "how many of its own latest actions it sees", 0, 16)
    actions: Annotated[tuple[Index, ...], Listed] = setting((), "the game's actions to use; empty is all")

    @model_validator(mode="after")
    def _check_view(self) -> Self:
        if self.crop_bottom - self.crop_top < self.height:
            raise ValueError("crop_top and crop_bottom leave fewer rows than height")
        if len(set(self.actions)) < len(self.actions):
            raise ValueError("actions names an action twice")
        return self


class Convolution(NamedTuple):
    filters: int
    size: int
    stride: int


_CONVOLUTION = re.compile(r"([1-9]\d{0,2})x([1-9]\d?)s([1-9]\d?)")


class Architecture(Group):
    """Network"""

    conv: Annotated[tuple[Annotated[str, AnyCase], ...], Listed] = Field(
        (), max_length=8, description="convolutions: 32x8s4 is 32 filters of 8 by 8 at stride 4"
    )
    band_filters: Count = setting(0, "full-width filters that slide down the picture and are summed", 0, 512)
    band_rows: Count = setting(5, "height of those filters", 1, 32)
    hidden: Annotated[tuple[Width, ...], Listed] = Field(
        (512,), max_length=8, description="widths of the dense layers"
    )
    layer_norm: bool = setting(False, "normalise each dense layer")
    dueling: bool = setting(False, "split Q into the state's value and each action's advantage")
    input_offset: Number = setting(0.0, "this is first taken away from the frames", -1e6, 1e6)
    input_scale: Number = setting(1.0, "frames are divided by this", 1e-6, 1e6)
    value_bins: Count = setting(0, "predict Q as a histogram of this many bins; 0 is one number", 0, 255)
    value_range: Number = setting(10.0, "the bins reach from minus this to plus this", 1e-3, 1e6)

    @model_validator(mode="after")
    def _check_network(self) -> Self:
        for layer in self.conv:
            if not _CONVOLUTION.fullmatch(layer):
                raise ValueError(f"conv layer '{layer}' should read FILTERSxSIZEsSTRIDE, such as 32x8s4")
        if self.value_bins == 1:
            raise ValueError("value_bins should be 0, or 2 or more")
        return self

    @property
    def convolutions(self) -> list[Convolution]:
        return [Convolution(*map(int, re.split("[xs]", layer))) for layer in self.conv]


class Learning(Group):
    """Learning"""

    learner: Annotated[Literal["dqn", "q-learning", "sarsa", "value-iteration"], AnyCase] = setting(
        "dqn", "the other three keep a table, for worlds with numbered states"
    )
    optimism: Number = setting(0.0, "a table's values start at this, which draws it to untried moves", 0, 1e6)
    gamma: Number = setting(0.99, "discount for each step", 0, 1)
    late_gamma: Number = setting(0.0, "the discount of a long run in the end; 0 keeps gamma", 0, 1)
    late_steps: Count = setting(
        10**6, "a run is long from this step; by twice this, gamma is late_gamma", 1, 10**12
    )
    n_step: Count = setting(1, "real rewards summed before the target network takes over", 1, 100)
    double: bool = setting(False, "the online network picks the next action, the target values it")
    action_gap: Number = setting(0.0, "advantage learning: how far worse actions are pushed down", 0, 0.99)
    loss: Annotated[Literal["huber", "squared"], AnyCase] = setting("huber", "used when value_bins is 0")
    optimizer: Annotated[Literal["adamw", "rmsprop"], AnyCase] = setting("adamw", "the optimizer")
    learning_rate: Number = setting(1e-4, "the optimizer's step size", 1e-9, 1)
    weight_decay: Number = setting(0.0, "pulls weights toward zero", 0, 1)
    anneal_share: Number = setting(0.0, "the step size falls to 3% over this last share of the budget", 0, 1)
    batch_size: Count = setting(32, "transitions in an update", 1, 16_384)
    update_every: Count = setting(4, "steps between updates", 1, 100_000)
    warmup_steps: Count = setting(1000, "steps before the first update", 0, 10**9)
    target_every: Count = setting(1000, "updates between moves of the target network", 1, 10**9)
    target_tau: Number = setting(1.0, "how far it moves toward the online network; 1 is a copy", 1e-6, 1)
    average_share: Number = setting(
        0.0, "saved models average the weights over this last share of the updates", 0, 1
    )
    replay_size: Count = setting(100_000, "transitions remembered", 1, 10**10)
    priority_exponent: Number = setting(0.0, "how strongly replay favours large errors; 0 is uniform", 0, 1)
    weight_exponent: Number = setting(0.4, "how fully the loss makes up for that favour", 0, 1)
    epsilon_start: Number = setting(1.0, "chance of a random action at first", 0, 1)
    epsilon_end: Number = setting(0.01, "chance of a random action in the end", 0, 1)
    epsilon_steps: Count = setting(100_000, "steps over which it falls", 1, 10**12)
    epsilon_finds: Count = setting(
        0, "it falls no faster than this many endings or changes of reward are found", 0, 10**9
    )
    epsilon_repeat: Number = setting(0.0, "chance that a random action is the last action again", 0, 1)
    repeating_games: Number = setting(1.0, "share of the side-by-side games in which that is so", 0, 1)
    epsilon_decay: Number = setting(0.0, "above 0, it is multiplied by this after each episode instead", 0, 1)
    epsilon_share: Number = setting(0.2, "it falls within this share of the budget at most", 1e-6, 1)


class Teaching(Group):
    """Teaching by choices between clips"""

    teacher: Annotated[Literal["game", "person", "score", "opposite", "rally"], AnyCase] = setting(
        "game", "game is the game's own reward; the last three are scripts that choose in a person's place"
    )
    choices: Count = setting(200, "how many choices a script makes", 1, 10_000)
    teacher_errors: Number = setting(0.1, "how often a script gives a wrong answer", 0, 1)
    choices_from: Place = setting("", "a taught run whose choices, and settings, are used again")
    clip_steps: Count = setting(30, "a clip's length", 2, 150)
    reward_models: Count = setting(3, "size of the ensemble that learns the reward", 2, 32)


GROUPS: tuple[type[Group], ...] = (Run, Rules, View, Architecture, Learning, Teaching)


class Settings(Teaching, Learning, Architecture, View, Rules, Run):
    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not (self.steps or self.episodes or self.minutes):
            raise ValueError("the run needs a budget: give steps, episodes or minutes a value above 0")
        if self.league_scripted + self.league_snapshots > 1:
            raise ValueError("league_scripted and league_snapshots add up to more than 1")
        if self.learner != "dqn":
            for name, value in A_TABLE.items():
                if getattr(self, name) != value:
                    raise ValueError(
                        f"{self.learner} keeps a table, so {name} can't be {getattr(self, name)}"
                    )
        smallest = self.games * 2 * (self.n_step + self.stack + self.past_actions) + self.batch_size
        if self.replay_size < smallest:
            raise ValueError(f"replay_size should be at least {smallest} for these games and this batch")
        return self

    @property
    def first_update_step(self) -> int:
        """After the warm-up, and not before there is a batch to draw."""
        return max(self.warmup_steps, self.games * (self.n_step + 1) + self.batch_size)

    def part(self, group: type[G]) -> G:
        """Just one group of these settings."""
        return group(**{name: getattr(self, name) for name in group.model_fields})
