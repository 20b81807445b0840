"""Any Gymnasium environment with a fixed list of actions."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import cloudpickle
import gymnasium
import numpy as np

from arcade_dqn.envs.game import Game, Spaces
from arcade_dqn.envs.gym import preprocessing
from arcade_dqn.envs.gym.actions import Actions
from arcade_dqn.envs.gym.env import OLD_RESET, OLD_STEP, GymAdapter, GymEnv, RawGym, blaming
from arcade_dqn.envs.gym.live import LiveGym, how_to_steer
from arcade_dqn.envs.gym.preprocessing import Numbers, Picture
from arcade_dqn.envs.gym.worlds import WORLDS, World
from arcade_dqn.envs.live import LiveEnv
from arcade_dqn.envs.modules import GameModule
from arcade_dqn.envs.vector import Env, SerialEnvs, VectorEnv
from arcade_dqn.errors import ArcadeError, GameError, prints_to_stderr
from arcade_dqn.settings.environment import PICTURE_SETTINGS, GameId, Rules, View

_OF_ATARI = ("mode", "difficulty", "sticky", "sticky_games", "late_sticky", "noops", "observation")
_OF_ATARI_SCREENS = ("frame_skip", "max_pool", "fovea", "motion", "crop_top", "crop_bottom", "lanes")


class Survey(NamedTuple):
    """What one reset and one step tell."""

    observations: gymnasium.Space
    actions: Actions
    first_observation: Any
    masked: bool
    draws_itself: bool


def _in_a_worker(
    kind: type["GymGame"], game_id: GameId, module: GameModule | None, spec: bytes | None, folders: list[str]
) -> "GymGame":
    if spec:
        sys.path += [folder for folder in folders if folder not in sys.path]
        gymnasium.registry[game_id.env] = cloudpickle.loads(spec)
    return kind(game_id, module)


class GymGame(Game):
    def __init__(self, game_id: GameId, module: GameModule | None = None) -> None:
        super().__init__(game_id)
        self.module = module
        world = WORLDS.get(game_id.env) or World(game_id.env)
        self.title, self.about, self._keys, self.bundled_model = world
        self.how_to_steer = self.how_to_steer or how_to_steer(self._keys)

    def __reduce__(self) -> tuple:
        """A worker looks at the game for itself. One that a script or a notebook made travels whole."""
        with blaming(self.id, "to travel to a worker (give --workers 0)"):
            spec = None if self.module else cloudpickle.dumps(gymnasium.registry[self.id.env])
        return _in_a_worker, (type(self), self.id, self.module, spec, sys.path)

    def make(self, **options: Any) -> gymnasium.Env:
        with blaming(self.id, "to start"), prints_to_stderr():
            if self.module:
                self.module.load()
            return gymnasium.make(self.id.env, disable_env_checker=True, **self.id.arguments | options)

    @cached_property
    def _survey(self) -> Survey:
        with self.make() as env, blaming(self.id, "in its first step"), prints_to_stderr():
            actions, bare = Actions(env.action_space, self.id), env.unwrapped
            takes = inspect.signature(bare.reset).parameters
            takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes.values())
            takes_all = takes_any or {"seed", "options"} <= takes.keys()
            first: Any = env.reset(seed=0) if takes_all else None
            if not (isinstance(first, tuple) and len(first) == 2 and isinstance(first[1], dict)):
                raise self._is_old(OLD_RESET)
            mask = actions.mask(first[1], env)
            action = actions.value(actions.numbers[0 if mask is None else int(mask.argmax())])
            try:
                *_, info = result = env.step(action)
            except ValueError as error:  # a wrapper has met it first
                raise self._is_old(OLD_STEP) if "(expected 5, got 4)" in str(error) else error from None
            if len(result) != 5:
                raise self._is_old(OLD_STEP)
            masked = mask is not None or actions.mask(info, env) is not None
            draws = "rgb_array" in (env.metadata.get("render_modes") or ())
        return Survey(env.observation_space, actions, first[0], masked, draws)

    def _is_old(self, change: str) -> GameError:
        return GameError(f"{self.id} has the old Gym interface. For Gymnasium, {change}.")

    @property
    def has_numbered_states(self) -> bool:  # type: ignore[override]
        return isinstance(self._survey.observations, gymnasium.spaces.Discrete)

    def preset(self, chosen: Mapping[str, str]) -> str:
        if self.has_numbered_states and chosen.get("learner") != "dqn":
            return "frozenlake-q"
        is_screen = preprocessing.looks_like_a_screen(preprocessing.picture_in(self._survey.observations)[1])
        is_picture = {"true": True, "false": False}.get(chosen.get("picture", ""), is_screen)
        return "picture" if is_picture else "vector"

    def fitted_settings(self, preset: Mapping[str, Any]) -> dict[str, Any]:
        fitted, observations = super().fitted_settings(preset), self._survey.observations
        name, space = preprocessing.picture_in(observations)
        if preprocessing.rows_axis(space) is None:
            return fitted
        first = self._survey.first_observation
        black, white = preprocessing.pixel_range(space, first if name is None else first[name])
        is_stacked = Picture(observations, View(picture=True)).is_stacked
        return fitted | {"black": black, "white": white} | ({"stack": 1} if is_stacked else {})

    def unused_settings(self, view: View) -> dict[str, str]:
        of_pictures = dict.fromkeys(() if view.picture else (*PICTURE_SETTINGS, "black", "white"), "picture")
        return of_pictures | dict.fromkeys(_OF_ATARI + _OF_ATARI_SCREENS, "env")

    def check(self, rules: Rules, view: View) -> None:
        super().check(rules, view)
        if rules.return_ends == "life":
            raise ArcadeError(f"return_ends can't be life: only Atari games count lives, not {self.id}.")

    def remarks(self, view: View) -> list[str]:
        unseen = ", ".join(map(str, self.preprocessing(view).unseen))
        return [f"Of the game's observations, the agent doesn't see: {unseen}."] if unseen else []

    def preprocessing(self, view: View) -> Numbers | Picture:
        space = self._survey.observations
        return Picture(space, view) if view.picture else Numbers(space)

    def spaces(self, view: View) -> Spaces:
        seen, survey = self.preprocessing(view), self._survey
        actions = self._chosen(view, survey.actions.numbers)
        return Spaces(seen.frame_shape, seen.frame_type, actions, survey.masked)

    def make_envs(self, rules: Rules, view: View, seed: int, indices: Sequence[int]) -> VectorEnv:
        envs: list[Env] = []
        for index in indices:
            env, rng = self.make(), np.random.default_rng([seed, index])
            by_point = rules.return_ends == "point"
            envs.append(
                GymEnv(str(self.id), env, self.adapter(view, env), self._survey.masked, by_point, rng)
            )
        return SerialEnvs(envs, rules.max_episode_steps)

    def raw_env(self, rules: Rules, rng: np.random.Generator) -> gymnasium.Env:
        return RawGym(self.id, self.make(), rng)

    def action_space(self) -> gymnasium.Space:
        return self._survey.actions.space

    def adapter(self, view: View, env: gymnasium.Env | None = None) -> GymAdapter:
        own, actions = self.preprocessing(view), self._survey.actions
        if env is not None:
            theirs = Picture(env.observation_space, view) if view.picture else Numbers(env.observation_space)
            forms = [(type(each.space), each.space.shape, each.frame_shape) for each in (own, theirs)]
            is_other_kind = view.picture and own.space.dtype != theirs.space.dtype
            if forms[0] != forms[1] or is_other_kind or env.action_space != actions.space:
                raise ArcadeError(
                    f"This agent plays {self.id}, with {own.space} and {actions.space}. "
                    f"But env has {theirs.space} and {env.action_space}."
                )
        return GymAdapter(own, actions, self._chosen(view, actions.numbers), env)

    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv:
        if not self._survey.draws_itself:
            raise ArcadeError(f"{self.id} can't be shown: it has no render mode rgb_array.")
        actions = self._survey.actions
        names = {number: f"move {actions.value(number)}" for number in actions.numbers}
        return LiveGym(self.id, self.make(render_mode="rgb_array"), names, self._keys)

    def transitions(self) -> Any:
        with self.make() as env:
            table = getattr(env.unwrapped, "P", None)
        return table or super().transitions()
