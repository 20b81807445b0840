"""A trained model as a player: raw observations in, actions out."""

import copy
from pathlib import Path
from typing import Any, Self

import gymnasium
import numpy as np

from arcade_dqn.agents import own_networks
from arcade_dqn.agents.protocols import Policy
from arcade_dqn.agents.tabular.table import TablePolicy
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.history import History
from arcade_dqn.envs.registry import game_of
from arcade_dqn.errors import ArcadeError
from arcade_dqn.machine import one_numpy_thread
from arcade_dqn.own_code import Code
from arcade_dqn.runs.library import Source, find_model
from arcade_dqn.runs.model_file import ModelCard, damaged, read_card


class Agent:
    def __init__(self, policy: Policy, card: ModelCard, game: Game, env: gymnasium.Env | None = None) -> None:
        self.policy, self.card, self.game = policy, card, game
        self.adapter = game.adapter(card.view, env)
        self.reset()

    def reset(self) -> None:
        """Forget the last game."""
        self.history: History | None = None
        self.q_values = np.zeros(len(self.card.actions), np.float32)
        self.choice = self._taken = 0  # indices into card.actions
        self._choose = self.game.chooser(self.card.view)
        self.adapter.reset()

    def act(self, observation: Any, info: dict[str, Any] | None = None) -> Any:
        """The action for the environment's step(). Call it for every step."""
        self.adapter.check(observation)
        return self.act_unchecked(observation, info)

    def act_unchecked(self, observation: Any, info: dict[str, Any] | None = None) -> Any:
        with one_numpy_thread():
            frame = self.adapter.see(observation)
        if frame is not None:
            self._decide(frame[None], self.adapter.mask(info))
        return self.adapter.action(self.card.actions[self.choice])

    def _decide(self, frames: np.ndarray, mask: np.ndarray | None) -> None:
        if mask is None and self.card.masked and self.card.network:  # a table knows what its states allow
            raise ArcadeError(
                f"{self.card.game} forbids some actions, and the agent must be told which. "
                "Call act(observation, info), or load_agent(model, env=env) if env has action_masks()."
            )
        masks = None if mask is None else mask[None]
        if self.history is None:
            self.history = History.begin(self.card.view, frames, masks)
        else:
            self.history.push(np.array([self._taken]), frames, np.zeros(1, bool), masks)
        q_values = self.policy.q_values(self.history)
        self.q_values = q_values[0]
        self.choice = self._taken = int(self._choose(self.history, q_values)[0])

    def overruled(self, action: int) -> None:
        """Someone else has the controls and did this, so it is what the agent should remember."""
        if action in self.card.actions:
            self._taken = self.card.actions.index(action)

    def saliency(self) -> np.ndarray | None:
        """For each pixel of the screen, from 0 to 1: how much the latest decision rests on it."""
        if self.history is None or not self.adapter.sees_screen:
            return None
        with one_numpy_thread():
            heat = self.adapter.spread(self.policy.saliency(self.history)[0])
        return heat / max(heat.max(), 1e-9)

    def clone(self) -> Self:
        """An agent with the same memory that goes its own way from here. The network is shared."""
        twin = copy.copy(self)
        twin.history, twin.adapter, twin._choose = map(copy.copy, (self.history, self.adapter, self._choose))  # type: ignore
        return twin


def playable(path: Path) -> tuple[ModelCard, Game]:
    """The model's card and its game, once they are known to fit."""
    card = read_card(path)
    game = game_of(card.game, str(path))
    spaces = game.spaces(card.view)
    if (card.frame_shape, card.actions) != (spaces.frame_shape, spaces.actions):
        raise damaged(path, f"Its card doesn't fit {card.game}.")
    return card, game


def load_policy(path: Path) -> Policy:
    if not (card := read_card(path)).network:
        return TablePolicy(path, card)
    from arcade_dqn.agents.dqn.policy import load_network  # torch is slow to load

    return load_network(path, card)


def load_agent(
    model: Source | None = None, env: gymnasium.Env | None = None, network: Code | None = None
) -> Agent:
    """Load a bundled name, a model file or a run folder (its best model).

    With `env`, the agent fits itself to that environment's frame skip, actions and masks, or raises.
    Without, an Atari agent takes the raw screen on every frame. A model that was trained with a
    `network` of one's own needs it again.
    """
    own_networks.offer(network)
    path = find_model(model)
    card, game = playable(path)
    return Agent(load_policy(path), card, game, env)
