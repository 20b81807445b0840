"""An agent from another library: any object with `reset()` and `act(observation)`."""

import inspect
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, Protocol, runtime_checkable

import numpy as np

from arcade_dqn import own_code
from arcade_dqn.agents.agent import Agent
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.registry import game_named
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import Rules


@runtime_checkable
class Player(Protocol):
    def reset(self) -> object: ...
    def act(self, observation: Any) -> Any: ...


class Guest:
    """Checks what it does, and names the line of a mistake."""

    def __init__(self, player: Player, env: Any) -> None:
        self._player, self.name = player, type(player).__name__
        if not isinstance(player, Player):
            raise ArcadeError(
                f"A model is a name or a path, and an agent has reset() and act(observation). "
                f"This {self.name} is neither."
            )
        if env is None and not isinstance(player, Agent):
            raise ArcadeError(
                f"Say which game the {self.name} plays, such as env='pong' or env='CartPole-v1'."
            )
        self.game: Game = player.game if isinstance(player, Agent) and env is None else game_named(env)
        self._actions = self.game.action_space()
        self._takes_info = "info" in inspect.signature(player.act).parameters

    def __str__(self) -> str:
        return self.name

    def reset(self) -> None:
        with own_code.blaming(self.name, "in reset()", self._player.reset):
            self._player.reset()

    def act(self, observation: Any, info: dict[str, Any] | None) -> Any:
        try:
            given = self._player.act(observation, **({"info": info} if self._takes_info else {}))
            action = np.asarray(given)
            if action.size == np.prod(self._actions.shape or ()):  # many give a batch of one
                action = action.reshape(self._actions.shape or ())
            if action.dtype.kind not in "iub" or not self._actions.contains(
                action.astype(self._actions.dtype)
            ):
                raise ArcadeError(f"It chose {given!r}, but the actions are {self._actions}.")
        except Exception as error:
            raise own_code.fault(self.name, "in act()", error, self._player.act) from error
        return action if action.ndim else int(action)


class GuestGames:
    """The episodes of `EvaluationGames`, one after another, since a guest can mind only one game."""

    just_finished, pool = 1, nullcontext()

    def __init__(
        self, guest: Guest, episodes: int, sticky: float, seed: int, slots: int, limit: int | None
    ) -> None:
        self._guest, self._rules, self._seed, self._slots = (
            guest,
            Rules(sticky=sticky),
            seed,
            min(slots, episodes),
        )
        self.limit = limit or self._rules.max_episode_steps
        self.scores, self.lengths = np.zeros((1, episodes)), np.zeros((1, episodes))
        self.ended_by_rules = np.zeros((1, episodes), bool)

    def play(self) -> Iterator[None]:
        """Yields after each episode."""
        guest, game = self._guest, self._guest.game
        for slot in range(self._slots):
            with game.raw_env(self._rules, np.random.default_rng([self._seed, slot])) as env:
                for episode in range(slot, self.scores.shape[1], self._slots):
                    guest.reset()
                    (observation, info), score, frames, ended, cut_off = env.reset(), 0.0, 0, False, False
                    while not (ended or cut_off) and frames < self.limit * game.frames_a_step:
                        observation, reward, ended, cut_off, info = env.step(guest.act(observation, info))
                        score, frames = score + float(reward), frames + 1
                    self.scores[0, episode], self.ended_by_rules[0, episode] = score, ended
                    self.lengths[0, episode] = frames / game.frames_a_step
                    yield
