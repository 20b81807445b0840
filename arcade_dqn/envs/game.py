"""The description of a game. Nothing else asks which game it is: it asks this."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from arcade_dqn.envs.adapter import Adapter
from arcade_dqn.envs.history import Chooser, History
from arcade_dqn.envs.live import Film, Level, LiveEnv
from arcade_dqn.envs.modules import GameModule
from arcade_dqn.envs.vector import VectorEnv
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import GameId, Rules, View


class Spaces(NamedTuple):
    """The shape of what the agent sees and does."""

    frame_shape: tuple[int, ...]
    frame_type: str
    actions: tuple[int, ...]  # the game's number for each of the agent's actions
    masked: bool = False  # whether the game says which actions are allowed


class Rays(NamedTuple):
    """Rays, then two velocities. Each ray has flags for what it hit and for nothing, and a distance."""

    ray_count: int
    reach: float
    gains: tuple[float, ...]  # how much each kind of thing counts when it is near


class Teachable(NamedTuple):
    """What teaching by choices needs of a game."""

    preset: str
    idea: str  # for someone who wonders what to teach it
    rays: Rays | None = None


def short_name(env: str) -> str:
    """An id without its namespace and version, fit for a file's name."""
    return re.sub(r"[^\w.-]+", "_", re.sub(r"^.*/|-v\d+$", "", env)).lower()


class Game(ABC):
    title: str
    about = ""  # what to do in it
    reference_scores: Mapping[str, float] = {}  # published ones, by who made them
    bundled_model = ""  # the name that it has, if there is one
    is_slow = False  # whether its steps are worth processes of their own
    evaluation_sticky = 0.0
    frames_a_step = 1  # in the usual count of steps
    points_to_win = 0  # in a game of rallies, each of which one side wins
    has_numbered_states = has_a_joystick = False
    how_to_steer = ""  # empty if no person can
    levels: Sequence[Level] = ()
    teachable: Teachable | None = None
    module: GameModule | None = None  # for one that a user added

    def __init__(self, game_id: GameId) -> None:
        self.id, self.name = game_id, short_name(game_id.env)

    @abstractmethod
    def preset(self, chosen: Mapping[str, str]) -> str:
        """Its default, given the settings that the user chose."""

    def fitted_settings(self, preset: Mapping[str, Any]) -> dict[str, Any]:
        """What a preset must change to suit this game. Raises if it can't."""
        if preset.get("crop_top"):
            raise ArcadeError(
                f"The preset {preset['preset']} is cut to fit {preset['env']}. Leave it out for {self.id}."
            )
        return {"input_offset": 0}  # the preset's is its own game's background

    @abstractmethod
    def unused_settings(self, view: View) -> dict[str, str]:
        """Each setting that means nothing here, and the setting that is the cause."""

    def check(self, rules: Rules, view: View) -> None:
        """Raises if a new run can't have these settings."""
        self.spaces(view)
        if rules.has_league and not self.has_second_seat(view):
            raise ArcadeError(f"Self-play needs a game for two, seen as pixels, and {self.id} is none.")
        if rules.has_league and view.has_fovea:
            raise ArcadeError("Self-play needs the whole screen. Give --fovea 0.")

    def scouted(self, view: View) -> View:
        """With all that it must first find out about the game."""
        return view

    def remarks(self, view: View) -> list[str]:
        """What its user should know as a run starts."""
        return []

    @abstractmethod
    def spaces(self, view: View) -> Spaces: ...

    def _chosen(self, view: View, actions: Sequence[int]) -> tuple[int, ...]:
        if view.actions and (highest := max(view.actions)) >= len(actions):
            raise ArcadeError(
                f"{self.id} has the actions 0 to {len(actions) - 1}, so actions can't hold {highest}."
            )
        return tuple(actions[action] for action in view.actions or range(len(actions)))

    @abstractmethod
    def make_envs(self, rules: Rules, view: View, seed: int, indices: Sequence[int]) -> VectorEnv:
        """Some of the side-by-side games. One with the same seed and index is the same in any process."""

    @abstractmethod
    def raw_env(self, rules: Rules, rng: np.random.Generator) -> gymnasium.Env:
        """For an agent from elsewhere, which preprocesses for itself. One of its steps is a frame."""

    @abstractmethod
    def action_space(self) -> gymnasium.Space: ...

    @abstractmethod
    def adapter(self, view: View, env: gymnasium.Env | None = None) -> Adapter:
        """Between an agent and this game's raw observations. With `env`, fitted to that one."""

    def chooser(self, view: View) -> Chooser:
        """How a playing agent picks its action: the best, unless that would stall the game."""
        return History.best

    @abstractmethod
    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv: ...

    @property
    def is_for_two(self) -> bool:
        return bool(self.levels)

    def has_second_seat(self, view: View) -> bool:
        return False

    def takes_a_person(self, view: View) -> bool:
        """Whether a person can play it: against a model that sees this much, or alone."""
        return self.has_second_seat(view) if self.is_for_two else bool(self.how_to_steer)

    def from_second_seat(self, frames: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def hides_score(self, view: View) -> bool:
        """Whether an agent that sees this much can be taught by choices."""
        return self.teachable is not None

    def film(self, view: View, start: dict[str, Any], actions: np.ndarray) -> Film:
        """Plays a clip again from its first state. Only a teachable game can."""
        raise NotImplementedError

    def transitions(self) -> Mapping[int, Mapping[int, list[tuple[float, int, float, bool]]]]:
        """By state and action, all that can happen: its chance, the next state, the reward and the end."""
        raise ArcadeError(f"Value iteration needs the world's transition table, and {self.id} has none.")
