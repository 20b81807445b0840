"""Planning instead of learning: the Bellman equation, applied to a world whose rules are known."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.envs.gym_game import make_env
from arcade_dqn.errors import ArcadeError


class Transitions(NamedTuple):
    """A row for each thing that can happen."""

    states: np.ndarray
    actions: np.ndarray
    chances: np.ndarray
    next_states: np.ndarray
    rewards: np.ndarray
    terminal: np.ndarray


def transitions_of(env: str, actions: tuple[int, ...]) -> Transitions:
    world: Any = make_env(env).unwrapped
    if not hasattr(world, "P"):
        raise ArcadeError(f"Value iteration needs the world's transition table, and {env} has none.")
    rows = [
        (state, column, *outcome)
        for state, by_action in world.P.items()
        for column, action in enumerate(actions)
        for outcome in by_action[action]
    ]
    return Transitions(*map(np.array, zip(*rows, strict=True)))


def bellman_sweep(q: np.ndarray, world: Transitions, gamma: float) -> np.ndarray:
    """Q(s, a) becomes the expectation of r + γ max Q(s', ·), for every state and action at once."""
    targets = world.rewards + gamma * ~world.terminal * q.max(1)[world.next_states]
    swept = np.zeros_like(q)
    np.add.at(swept, (world.states, world.actions), world.chances * targets)
    return swept
