"""A trained model as a player: raw observations in, actions out."""

from __future__ import annotations

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arcade_dqn.envs.catalog import rom_of, sight_of, spaces_of
from arcade_dqn.envs.emulator import SCREEN_WIDTH, cartridge, grey
from arcade_dqn.envs.history import History
from arcade_dqn.envs.pixels import Shrinker
from arcade_dqn.envs.serving import Server
from arcade_dqn.errors import ArcadeError
from arcade_dqn.store.added_games import installed
from arcade_dqn.store.library import Source, find_model
from arcade_dqn.store.model_file import ModelCard, damaged, read_card

if TYPE_CHECKING:
    from arcade_dqn.deep.policy import Policy


class Agent:
    """For an Atari game, call `act` on every frame with the raw screen. It decides on every fourth."""

    def __init__(self, policy: Policy, card: ModelCard) -> None:
        self.policy, self.card = policy, card
        rom = rom_of(card.env)
        is_atari, self._screen_rows = rom is not None, cartridge(rom).screen_rows if rom else 0
        self.sees_screen = is_atari and card.view.observation == "pixels"
        self.frame_skip = card.view.frame_skip if is_atari else 1
        self._shrink = Shrinker(card.view)
        self._sight = np.array if is_atari else sight_of(card.env, card.view)
        self.reset()

    def reset(self) -> None:
        """Forget the last game."""
        self.history: History | None = None
        self.q_values = np.zeros(len(self.card.actions), np.float32)
        self.choice = 0  # an index into card.actions
        self._taken = 0
        self._frame = 0
        self._server = Server(self.card.env, self.card.actions)
        self._earlier_screen: np.ndarray | None = None

    def act(self, observation: Any) -> int:
        """The action for the environment's step()."""
        phase = self._frame % self.frame_skip
        if phase == 0:
            self._decide(self._see(observation))
        if phase == self.frame_skip - 1 and self.sees_screen and self.card.view.max_pool:
            self._earlier_screen = self._grey(observation)
        self._frame += 1
        return self.card.actions[self.choice]

    def overruled(self, action: int) -> None:
        """Someone else has the controls and did this, so it is what the agent should remember."""
        if action in self.card.actions:
            self._taken = self.card.actions.index(action)

    def _decide(self, frame: np.ndarray) -> None:
        if self.history is None:
            self.history = History(self.card.view, frame[None])
        else:
            self.history.push(np.array([self._taken]), frame[None])
        self.q_values = self.policy.q_values(self.history.frames, self.history.actions)[0]
        self.choice = self._taken = int(self._server(self.q_values.argmax(keepdims=True))[0])

    def _see(self, observation: Any) -> np.ndarray:
        if self.sees_screen:
            screen = self._grey(observation)
            return self._shrink(
                screen if self._earlier_screen is None else np.maximum(screen, self._earlier_screen)
            )
        frame = self._sight(observation)
        if frame.shape != self.card.frame_shape:
            raise ArcadeError(
                f"This agent sees {self.card.frame_shape[0]} numbers, but was given {frame.shape}."
            )
        return frame

    def _grey(self, observation: Any) -> np.ndarray:
        shape = getattr(observation, "shape", type(observation).__name__)
        if shape != (self._screen_rows, SCREEN_WIDTH, 3):
            raise ArcadeError(
                f"act() needs the raw {self._screen_rows}x{SCREEN_WIDTH} RGB screen, but was given {shape}. "
                "Make the environment with frameskip=1 and no wrappers."
            )
        return grey(observation)

    def saliency(self) -> np.ndarray | None:
        """For each pixel of the screen, from 0 to 1: how much the latest decision rests on it."""
        if self.history is None or not self.sees_screen:
            return None
        cells = self.policy.saliency(self.history.frames, self.history.actions)[0]
        heat = self._shrink.spread(cells, self._screen_rows)
        return heat / max(heat.max(), 1e-9)

    def clone(self) -> Agent:
        """An agent with the same memory that goes its own way from here. The network is shared."""
        twin = copy.copy(self)
        twin.history, twin._server = copy.copy(self.history), copy.copy(self._server)
        return twin


def playable_card(path: Path) -> ModelCard:
    """The model's card, once it is known to fit a game that is installed."""
    card = read_card(path)
    installed(card.env, str(path))
    if card.spaces != spaces_of(card.env, card.view):
        raise damaged(path, f"Its card doesn't fit {card.env}.")
    return card


def load_agent(model: Source = "pong") -> Agent:
    """Load a bundled name, a model file or a run folder (its best model)."""
    path = find_model(model)
    playable_card(path)
    from arcade_dqn.deep.policy import load_policy  # torch is slow to load, so bad input is refused first

    return Agent(*load_policy(path))
