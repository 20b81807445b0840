"""Which games there are: from what a user typed to an id, and from an id to the game."""

import re
from contextlib import suppress
from typing import Any

import gymnasium

from arcade_dqn.envs import made, modules
from arcade_dqn.envs.atari import game as atari
from arcade_dqn.envs.bananas import game as bananas
from arcade_dqn.envs.boxing import game as boxing
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.grids import game as grids
from arcade_dqn.envs.gym.game import GymGame
from arcade_dqn.envs.gym.worlds import WORLDS
from arcade_dqn.envs.pong import game as pong
from arcade_dqn.errors import ArcadeError, unknown
from arcade_dqn.settings.environment import GameId

# Games with a folder of their own. Any other is a plain Atari or Gymnasium game.
_DESCRIBED: dict[str, type[GymGame | atari.AtariGame]] = {
    pong.ID: pong.Pong,
    boxing.ID: boxing.Boxing,
    **dict.fromkeys(bananas.IDS, bananas.Bananas),
    **dict.fromkeys(grids.IDS, grids.Grid),
}
_NICKNAMES = {"banana": bananas.IDS[0]}
DEFAULT = pong.Pong(GameId(env=pong.ID))
TEACHABLE = (bananas.Bananas(GameId(env=bananas.IDS[0])), DEFAULT)
MODEL_NICKNAMES = {"pong": DEFAULT.bundled_model}  # the champion is also the best model against the console
_made: dict[GameId, tuple[object, Game]] = {}


def game_of(game_id: GameId, owner: str = "This run") -> Game:
    """For an id from a model, a run or `find_game`."""
    module = modules.recall(game_id, owner)
    spec = gymnasium.registry[game_id.env]
    if game_id not in _made or _made[game_id][0] is not spec:  # a notebook may register an id again
        _made[game_id] = spec, _describe(game_id, module)
    return _made[game_id][1]


def _describe(game_id: GameId, module: modules.GameModule | None) -> Game:
    if atari.rom_of(game_id.env):
        is_plain = game_id.env not in _DESCRIBED or game_id.arguments.get("full_action_space")
        return (atari.AtariGame if is_plain else _DESCRIBED[game_id.env])(game_id)
    described = _DESCRIBED.get(game_id.env)
    return described(game_id) if described else GymGame(game_id, module)


def find_game(name: Any, may_import: bool = False, source: str = "") -> dict[str, Any]:
    """The settings that a name stands for. It may read MODULE:ID or FILE.py:FUNCTION, or be a function."""
    if isinstance(name, gymnasium.Env):
        raise ArcadeError("env should be a function that makes the game, since several are played at once.")
    if callable(name):
        return {"env": made.register(name)}
    module, _, typed = str(name).strip().rpartition(":")
    added: modules.GameModule | None
    if module and typed and may_import:
        added = modules.add(module)
        if making := modules.with_maker(added, typed):
            added, typed = making, made.id_of(typed)
    else:
        added = modules.find(typed, source)
        if may_import and not added and not _is_known(typed):
            added = modules.add_plugins(typed)
    env = _spelled(typed or str(name))
    if settings := atari.as_settings(env):
        return settings
    return {"env": env} | ({"env_source": source or added.source()} if added and env in added.games else {})


def game_named(name: Any) -> Game:
    """For what a user has typed or passed."""
    found = find_game(name, may_import=True)
    return game_of(GameId(**{key: value for key, value in found.items() if key in GameId.model_fields}))


def known_game(name: str) -> Game | None:
    """By a name that imports nothing new."""
    with suppress(ArcadeError):
        return game_of(GameId(env=(found := find_game(name))["env"], env_source=found.get("env_source", "")))
    return None


def _is_known(name: str) -> bool:
    with suppress(ArcadeError):
        return bool(_spelled(name))
    return False


def squeezed(name: str) -> str:
    """The same for a name however people type it."""
    return re.sub(r"[^\w/:\\.]|_|(?<=\w)\.", "", name.casefold())


def _spelled(name: str) -> str:
    """`pong`, `Space Invaders`, `ms-pacman`, `cartpole-v1` and `PongNoFrameskip-v4` all work."""
    spellings = _NICKNAMES | {world.title: env for env, world in WORLDS.items()}
    for env, spec in sorted(gymnasium.registry.items(), key=lambda item: item[1].version or 0):
        if spec.namespace in (None, "ALE"):
            spellings[spec.name.lower()] = spellings[f"{spec.name}-v{spec.version}".lower()] = env
        spellings[env.lower()] = env
    spellings = atari.spellings() | spellings
    spellings = {squeezed(spelling): env for spelling, env in spellings.items()} | spellings
    if not (found := spellings.get(name.lower()) or spellings.get(squeezed(name))):
        atari.refuse_if_for_several(name.lower())
        raise unknown("game", name, [*gymnasium.registry, *atari.spellings()], modules.HOW_TO_ADD)
    return found
