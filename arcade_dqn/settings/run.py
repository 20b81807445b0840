"""All the settings of a run. A description here is its line in --help.

Saved models and runs leave out settings that are newer than they are, so a released default never changes.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator
from pydantic.fields import FieldInfo

from arcade_dqn.settings.environment import GameId, Rules, View
from arcade_dqn.settings.fields import AnyCase, Count, Location, Number, Part, setting
from arcade_dqn.settings.learning import DQNSettings, Exploration, Learning, PlanningSettings, TableSettings


class Budget(Part):
    """Run"""

    steps: Count = setting(0, "budget in decisions of the agent; 0 is no limit", 0, 10**12)
    episodes: Count = setting(0, "budget in finished games; 0 is no limit", 0, 10**9)
    minutes: Number = setting(0.0, "budget in minutes by the clock; 0 is no limit", 0, 10**6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.steps or self.episodes or self.minutes):
            raise ValueError("the run needs a budget: give steps, episodes or minutes a value above 0")
        return self


class Hardware(Part):
    """Run"""

    device: Annotated[Literal["auto", "cpu", "cuda"], AnyCase] = setting("auto", "where the network learns")
    precision: Annotated[Literal["auto", "float32", "bfloat16"], AnyCase] = setting(
        "auto", "auto takes bfloat16 on a CPU that is faster with it"
    )
    workers: Count = setting(-1, "game processes; -1 suits the cores, 0 plays in the learner's", -1, 256)


class Keeping(Part):
    """What is saved"""

    snapshots: Count = setting(20, "models saved along the way, evenly spaced", 1, 1000)
    finalists: Count = setting(0, "how many late snapshots play evaluation games for `best`", 0, 32)
    best_by: Annotated[Literal["snapshot", "episode"], AnyCase] = setting(
        "snapshot", "episode keeps as `best` the model at the highest moving mean"
    )
    mean_window: Count = setting(100, "episodes in the moving mean of the score", 1, 100_000)
    eval_share: Number = setting(0.02, "share of the time in which snapshots play evaluation games", 0, 0.5)
    checkpoint_seconds: Number = setting(45.0, "time between checkpoints", 0.1, 86_400)
    tensorboard: bool = setting(False, "also write TensorBoard events into the run folder")


class NoTeacher(Part):
    """Teaching by choices between clips"""

    kind: Annotated[Literal["game"], AnyCase] = setting(
        "game", "game is the game's own reward; the last three are scripts that choose in a person's place"
    )


class Teacher(Part):
    """Teaching by choices between clips"""

    kind: Annotated[Literal["person"], AnyCase] = "person"
    choices_from: Location = setting("", "a taught run whose choices, and settings, are used again")
    clip_steps: Count = setting(30, "a clip's length", 2, 150)
    reward_models: Count = setting(3, "size of the ensemble that learns the reward", 2, 32)


class Script(Teacher):
    """Teaching by choices between clips"""

    kind: Annotated[Literal["score", "opposite", "rally"], AnyCase] = "score"  # type: ignore[assignment]
    choices: Count = setting(200, "how many choices a script makes", 1, 10_000)
    teacher_errors: Number = setting(0.1, "how often a script gives a wrong answer", 0, 1)


class Settings(Part):
    """Run"""

    preset: Annotated[str, AnyCase] = setting("", "the settings to start from; see `arcade-dqn presets`")
    seed: Count = setting(0, "seeds the games, the network and exploration", 0, 2**32 - 1)
    start_from: Location = setting("", "a model whose weights, view and network the run starts with")
    budget: Budget
    hardware: Hardware
    keeping: Keeping
    game: GameId
    rules: Rules
    view: View
    learning: Learning
    exploration: Exploration
    learner: DQNSettings | TableSettings | PlanningSettings
    teacher: NoTeacher | Teacher | Script

    @model_validator(mode="after")
    def _check(self) -> Self:
        games, view = self.rules.games, self.view
        if isinstance(self.learner, DQNSettings):
            if self.learner.network.network and self.learner.bins:
                raise ValueError("a network of your own gives plain Q-values, so loss can't be histogram")
            replay = self.learner.replay
            smallest = games * 2 * (replay.n_step + view.stack + view.past_actions) + replay.batch_size
            if replay.replay_size < smallest:
                raise ValueError(f"replay_size should be at least {smallest} for these games and this batch")
        elif (view.stack, view.past_actions, view.picture, self.teacher.kind) != (1, 0, False, "game"):
            raise ValueError(f"{self.learner.kind} keeps a table, of single states and the game's own reward")
        if self.hardware.workers > games:
            raise ValueError(f"{games} games can't keep {self.hardware.workers} workers busy")
        return self


OWN_CODE = {"network": "network", "loss_function": "loss", "reward": "reward"}  # settings, and their flags


def without_folders(values: dict[str, Any]) -> dict[str, Any]:
    """For settings that travel: the user's folders stay at home."""
    places = ("start_from", "choices_from", *OWN_CODE)
    return values | {name: Path(values[name]).name for name in places if name in values}


BUDGETS = tuple(Budget.model_fields)
FIELDS: dict[str, FieldInfo] = {}
HEADINGS: dict[str, str | None] = {}
VARIANTS: dict[str, list[type[Part]]] = {}  # by the setting that picks one
for _name, _field, _part in Settings.declared():
    FIELDS.setdefault(_name, _field)
    HEADINGS.setdefault(_name, _part.__doc__)
    if _field is _part.model_fields.get("kind"):
        VARIANTS.setdefault(_name, []).append(_part)
