"""Every game at hand, in the order of the shelf. Listing them starts none and imports none."""

from typing import NamedTuple

from arcade_dqn.envs import modules
from arcade_dqn.envs.atari import game as atari
from arcade_dqn.envs.atari.twelve import TWELVE
from arcade_dqn.envs.game import short_name
from arcade_dqn.envs.gym.worlds import WORLDS
from arcade_dqn.envs.registry import game_of, squeezed
from arcade_dqn.settings.environment import GameId

OWN = "Your own games"


class Listed(NamedTuple):
    section: str
    title: str
    name: str  # as one types it
    id: GameId
    bundled_model: str = ""

    def matches(self, typed: str) -> bool:
        return any(squeezed(typed) in squeezed(text) for text in (self.title, self.name))


def _listed(section: str, env: str) -> Listed:
    game = game_of(GameId(env=env))
    return Listed(section, game.title, game.name, game.id, game.bundled_model)


def shelf() -> list[Listed]:
    ids = atari.spellings()
    return [
        *(_listed("The twelve", ids[rom]) for rom in TWELVE),
        *(_listed("Small worlds", env) for env in WORLDS),
        *(Listed(OWN, game.env, short_name(game.env), game) for game in modules.noted_games()),
        *(_listed("More Atari games", ids[rom]) for rom in sorted(ids) if rom not in TWELVE),
    ]
