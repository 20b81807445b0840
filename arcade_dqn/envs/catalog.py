"""Which games there are, and how to make one."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

import gymnasium
import numpy as np
from ale_py import roms

from arcade_dqn.config.settings import Rules, View
from arcade_dqn.envs import BANANA_PIXELS, BANANAS
from arcade_dqn.envs.atari import AtariGame
from arcade_dqn.envs.emulator import cartridge, start_emulator
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.gym_game import GymGame, make_env
from arcade_dqn.envs.league_game import LeagueGame
from arcade_dqn.envs.sight import Sight, looks_like_a_screen
from arcade_dqn.errors import ArcadeError, unknown

PONG = "ALE/Pong-v5"
HOW_TO_ADD = "If a package or a file of yours has it, run `arcade-dqn add-games MODULE` once."
Opponent = Literal["snapshot", "script", "console"]


def find_env(name: str) -> str:
    """The Gymnasium id for what a user typed: `pong`, `cartpole-v1` and `PongNoFrameskip-v4` all work."""
    spellings = {"banana": BANANAS}
    for env, spec in sorted(gymnasium.registry.items(), key=lambda item: item[1].version or 0):
        if rom := rom_of(env):
            env = f"ALE/{rom.title().replace('_', '')}-v5"
            spellings[rom] = env
        if rom or spec.namespace is None:
            spellings[spec.name.lower()] = spellings[f"{spec.name}-v{spec.version}".lower()] = env
        spellings[spec.id.lower()] = env
    spelling, unplayable = name.strip().lower(), set(roms.get_all_rom_ids()) - spellings.keys()
    if spelling in unplayable:
        raise ArcadeError(
            f"The emulator has {spelling} only as a game for several players, so it can't be used."
        )
    if spelling not in spellings:
        known = [*gymnasium.registry, *sorted(set(roms.get_all_rom_ids()) - unplayable)]
        raise unknown("game", name, known, HOW_TO_ADD)
    return spellings[spelling]


def rom_of(env: str) -> str | None:
    spec = gymnasium.registry.get(env)
    return spec.kwargs["game"] if spec and str(spec.entry_point).startswith("ale_py") else None


def is_bananas(env: str) -> bool:
    return env in (BANANAS, BANANA_PIXELS)


def gives_pictures(env: str) -> bool:
    return not rom_of(env) and looks_like_a_screen(_look_at(env).observations)


def sight_of(env: str, view: View) -> Sight:
    return Sight(_look_at(env).observations, view)


def has_numbered_states(env: str) -> bool:
    """Whether a table can learn it."""
    return not rom_of(env) and isinstance(_look_at(env).observations, gymnasium.spaces.Discrete)


def draws_itself(env: str) -> bool:
    return "rgb_array" in _look_at(env).render_modes


class _Looks(NamedTuple):
    observations: gymnasium.Space
    actions: gymnasium.Space
    render_modes: list[str]


@cache
def _look_at(env: str) -> _Looks:
    with make_env(env) as made:
        looks = _Looks(made.observation_space, made.action_space, made.metadata.get("render_modes", []))
    return looks


class Spaces(NamedTuple):
    """The shape of what the agent sees and does."""

    frame_shape: tuple[int, ...]
    frame_type: str
    actions: tuple[int, ...]  # what the environment's step() takes, for each of the agent's actions


@cache
def spaces_of(env: str, view: View) -> Spaces:
    shape: tuple[int, ...]
    if rom := rom_of(env):
        first, (count, rows) = 0, cartridge(rom)
        if view.crop_bottom > rows:
            raise ArcadeError(
                f"The screen of {env} has {rows} rows, so crop_bottom can't be {view.crop_bottom}."
            )
        shape, kind = (view.height, view.width) if view.observation == "pixels" else (128,), "uint8"
    else:
        sight, actions = sight_of(env, view), _look_at(env).actions
        shape, kind = sight.frame_shape, sight.frame_type
        if not isinstance(actions, gymnasium.spaces.Discrete):
            kind = "continuous actions" if isinstance(actions, gymnasium.spaces.Box) else "the actions"
            raise ArcadeError(f"{env} has {kind} {actions}. A DQN needs one choice from a fixed list.")
        first, count = int(actions.start), int(actions.n)
    if view.actions and max(view.actions) >= count:
        raise ArcadeError(
            f"{env} has the actions 0 to {count - 1}, so actions can't hold {max(view.actions)}."
        )
    return Spaces(shape, kind, tuple(first + action for action in view.actions or range(count)))


def opponents(rules: Rules) -> list[Opponent]:
    """Who the agent meets in each of the side-by-side games."""
    snapshots = round(rules.league_snapshots * rules.games)
    league = round((rules.league_snapshots + rules.league_scripted) * rules.games)
    return [
        "snapshot" if n < snapshots else "script" if n < league else "console" for n in range(rules.games)
    ]


def make_game(rules: Rules, view: View, seed: int, index: int) -> Game:
    """One of the side-by-side games. It is the same whichever process plays it."""
    rng = np.random.default_rng([seed, index])
    rom = rom_of(rules.env)
    if rom is None:
        return GymGame(rules, view, rng)
    # Sticky games are spread evenly, so that each kind of opponent gets its share.
    if int((index + 1) * rules.sticky_games) == int(index * rules.sticky_games):
        rules = rules.model_copy(update={"sticky": 0.0})
    opponent = opponents(rules)[index]
    if opponent == "console":
        return AtariGame(start_emulator(rom), rules, view, rng)
    return LeagueGame(rules, view, rng, scripted=opponent == "script")
