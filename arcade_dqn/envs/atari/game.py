"""Any Atari game for one."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from ale_py import Action, ALEInterface, roms

from arcade_dqn.envs.adapter import Adapter
from arcade_dqn.envs.atari.adapter import AtariAdapter, FittedAdapter
from arcade_dqn.envs.atari.emulator import Cartridge
from arcade_dqn.envs.atari.env import AtariEnv, FilmedEnv
from arcade_dqn.envs.atari.fire import AutoFire
from arcade_dqn.envs.atari.fovea import PLANES
from arcade_dqn.envs.atari.live import LiveAtari
from arcade_dqn.envs.atari.raw import RawAtari
from arcade_dqn.envs.atari.scene import Scene
from arcade_dqn.envs.atari.scouting import scout
from arcade_dqn.envs.atari.twelve import TWELVE
from arcade_dqn.envs.game import Game, Spaces
from arcade_dqn.envs.history import Chooser
from arcade_dqn.envs.live import FRAMES_A_SECOND, Film, LiveEnv
from arcade_dqn.envs.vector import Env, SerialEnvs, VectorEnv
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import PICTURE_SETTINGS, GameId, Rules, View

# ale-py's arguments that are settings here.
_SETTING_OF = {
    "mode": "mode",
    "difficulty": "difficulty",
    "repeat_action_probability": "sticky",
    "frameskip": "frame_skip",
    "obs_type": "observation",
    "max_num_frames_per_episode": "max_episode_steps",
}


def rom_of(env: str) -> str | None:
    """None also for a game with wrappers of its own, which only Gymnasium can make."""
    spec = gymnasium.registry.get(env)
    is_stock = spec and ("ale_py" in str(spec.entry_point)) and not spec.additional_wrappers
    return spec.kwargs.get("game") if spec and is_stock else None


def spellings() -> dict[str, str]:
    return {rom: env for env in gymnasium.registry if env.startswith("ALE/") and (rom := rom_of(env))}


def refuse_if_for_several(name: str) -> None:
    if name in roms.get_all_rom_ids():
        raise ArcadeError(f"The emulator has {name} only as a game for several players, so it can't be used.")


def as_settings(env: str) -> dict[str, Any]:
    """Any of ale-py's ids is a name for its cartridge. One that a user registered keeps what they chose."""
    if not (rom := rom_of(env)):
        return {}
    stock, spec = spellings()[rom], gymnasium.registry[env]
    if env == stock or (spec.version in (0, 4) and spec.name.removesuffix("NoFrameskip") == stock[4:-3]):
        return {"env": stock}
    given = {name: value for name, value in spec.kwargs.items() if name != "game" and value is not None}
    settings = {_SETTING_OF[name]: given.pop(name) for name in _SETTING_OF if name in given}
    if "observation" in settings:
        settings["observation"] = "ram" if settings["observation"] == "ram" else "pixels"
    if settings.get("frame_skip") == 1:  # that leaves the skipping to the agent
        del settings["frame_skip"]
    if "max_episode_steps" in settings:
        settings["max_episode_steps"] //= settings.get("frame_skip", View().frame_skip)
    limit = {"max_episode_steps": spec.max_episode_steps} if spec.max_episode_steps else {}
    return {"env": stock, "env_arg": {k: v for k, v in given.items() if v}} | settings | limit


class AtariGame(Game):
    is_slow, has_a_joystick, how_to_steer = True, True, LiveAtari.how_to_steer
    evaluation_sticky, frames_a_step = 0.25, 4

    def __init__(self, game_id: GameId) -> None:
        super().__init__(game_id)
        arguments, self.name = game_id.arguments, rom_of(game_id.env) or ""
        all_actions = bool(arguments.pop("full_action_space", False))
        for name in arguments:
            way_out = (
                f"Give --{_SETTING_OF[name].replace('_', '-')}" if name in _SETTING_OF else "Leave it out"
            )
            raise ArcadeError(
                f"The only env_arg of an Atari game is full_action_space, not {name}. {way_out}."
            )
        self.cartridge = Cartridge(self.name, game_id.mode, game_id.difficulty, all_actions)
        self.title, self.about, scores = TWELVE.get(self.name) or (
            self.name.replace("_", " ").title(),
            "",
            {},
        )
        if game_id.mode is None and game_id.difficulty is None:  # other switches make another game
            self.reference_scores, self.bundled_model = scores, self.bundled_model or self.name

    def preset(self, chosen: Mapping[str, str]) -> str:
        return "atari-ram" if chosen.get("observation") == "ram" else "atari"

    def fitted_settings(self, preset: Mapping[str, Any]) -> dict[str, Any]:
        """Screens differ in background and in height, and a game without lives may end in a win."""
        if preset["env"] == self.id.env and not self.cartridge.full_action_space:
            return {}
        survey = self.cartridge.survey
        fitted = super().fitted_settings(preset) | {"crop_bottom": survey.screen_rows}
        return fitted if survey.has_lives else fitted | {"ending_cost": 0}

    def unused_settings(self, view: View) -> dict[str, str]:
        of_whole_screens = (*PICTURE_SETTINGS, "crop_top", "crop_bottom", "lanes")
        unused = dict.fromkeys(of_whole_screens if view.fovea else (), "fovea")
        if view.observation == "ram":
            unused = dict.fromkeys((*of_whole_screens, "max_pool", "fovea", "motion"), "observation")
        return unused | dict.fromkeys(("picture", "black", "white"), "env")

    def scouted(self, view: View) -> View:
        return view.model_copy(update={"scene": scout(self.cartridge).as_text()}) if view.has_fovea else view

    def remarks(self, view: View) -> list[str]:
        if not view.has_fovea or Scene.from_text(view.scene).has_player:
            return []
        return ["No player was found on the screen, so the agent sees all of it evenly."]

    def spaces(self, view: View) -> Spaces:
        keys, rows, *_ = self.cartridge.survey
        if view.has_fovea:
            if view.scene and len(Scene.from_text(view.scene).scenery) != rows:
                raise ArcadeError(f"The scene that its fovea has is not one of {self.id}.")
            return Spaces(
                (PLANES - (not view.motion), view.fovea, view.fovea),
                "int8",
                self._chosen(view, range(len(keys))),
            )
        if view.observation == "pixels" and view.crop_bottom > rows:
            raise ArcadeError(f"The screen of {self.id} has {rows} rows, so crop_bottom can't be more.")
        shape = (view.height, view.width) if view.observation == "pixels" else (128,)
        return Spaces(shape, "uint8", self._chosen(view, range(len(keys))))

    def _keys(self, view: View) -> list[Action]:
        return [self.cartridge.survey.keys[number] for number in self.spaces(view).actions]

    def make_envs(self, rules: Rules, view: View, seed: int, indices: Sequence[int]) -> VectorEnv:
        envs = [self._env(rules, view, index, np.random.default_rng([seed, index])) for index in indices]
        for index, env in zip(indices, envs, strict=True):
            # Sticky games are spread evenly, so that each kind of opponent gets its share.
            env.sticky *= int((index + 1) * rules.sticky_games) > int(index * rules.sticky_games)
        return SerialEnvs(envs, rules.max_episode_steps)

    def _env(self, rules: Rules, view: View, index: int, rng: np.random.Generator) -> Env:
        return AtariEnv(self.cartridge.start(), self._keys(view), rules, view, rng)

    def raw_env(self, rules: Rules, rng: np.random.Generator) -> gymnasium.Env:
        return RawAtari(self.cartridge, rules, rng)

    def action_space(self) -> gymnasium.Space:
        return gymnasium.spaces.Discrete(len(self.cartridge.survey.keys))

    def adapter(self, view: View, env: gymnasium.Env | None = None) -> Adapter:
        return AtariAdapter(self.cartridge, view) if env is None else FittedAdapter(self.cartridge, view, env)

    def chooser(self, view: View) -> Chooser:
        can_help = self.cartridge.survey.waits_for_fire and Action.FIRE in (keys := self._keys(view))
        return AutoFire(keys.index(Action.FIRE)) if can_help else super().chooser(view)

    def live(self, two_seats: bool = False, points: int = 0) -> LiveEnv:
        return LiveAtari(self.cartridge)

    @cached_property
    def _projector(self) -> ALEInterface:
        return self.cartridge.start()

    def film(self, view: View, start: dict[str, Any], actions: np.ndarray) -> Film:
        env = FilmedEnv(self._projector, self._keys(view), Rules(), view, np.random.default_rng())
        env.restore(start)
        env.screens = []
        for action in actions.tolist():
            env.step(action, 0)
        return Film(env.screens, FRAMES_A_SECOND, 4 / 3)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_projector"}
