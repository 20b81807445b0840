"""Environments as the trainer plays them: several that step together, and start again by themselves."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

import numpy as np

REST = -1  # the action that leaves a game alone
State = dict[str, Any]


class Outcome(NamedTuple):
    """What one step led to."""

    frame: np.ndarray
    reward: float = 0.0
    terminal: bool = False  # nothing after this counts toward the return: a game, life or point ended
    over: bool = False  # the episode is over, by the rules or by a time limit; `frame` is its true last
    mask: np.ndarray | None = None  # the actions that are allowed next, if the game says


class Steps(NamedTuple):
    """An Outcome for each game, as arrays.

    The step after `over` is no move: it ignores its action, and brings the first frame of a new
    episode with `restarted` set.
    """

    frames: np.ndarray
    rewards: np.ndarray
    terminal: np.ndarray
    over: np.ndarray
    restarted: np.ndarray
    masks: np.ndarray | None = None


class Env(ABC):
    sticky = 0.0

    @abstractmethod
    def reset(self) -> Outcome: ...

    @abstractmethod
    def step(self, action: int, opponent_action: int) -> Outcome:
        """Actions index the agent's own list. Only a game against a snapshot uses the second."""

    def state(self) -> State | None:
        """All that `restore` needs to go on exactly, or None if the game can only start afresh."""
        return None

    def restore(self, state: State) -> None:
        raise NotImplementedError

    def close(self) -> None:  # noqa: B027
        pass


class VectorEnv(Protocol):
    """Each request has a row for each of its games, so that a pool can deal them out."""

    def step(self, actions: list[list[int]]) -> Steps: ...

    def state(self, rows: list[None]) -> list[State]: ...

    def restore(self, states: list[State]) -> None: ...

    def close(self) -> None: ...


class SerialEnvs:
    def __init__(self, envs: list[Env], time_limit: int) -> None:
        self._envs, self._time_limit = envs, time_limit
        self._latest: list[Any] = [None] * len(envs)
        self._lengths: list[int | None] = [None] * len(envs)  # None: due to start again

    def step(self, actions: list[list[int]]) -> Steps:
        restarted = [n is None and pair[0] != REST for n, pair in zip(self._lengths, actions, strict=True)]
        self._latest = [self._step_one(slot, *pair) for slot, pair in enumerate(actions)]
        *columns, masks = zip(*self._latest, strict=True)
        frames, rewards, terminal, over = map(np.array, columns)
        allowed = None if masks[0] is None else np.array(masks)
        return Steps(frames, rewards, terminal, over, np.array(restarted), allowed)

    def _step_one(self, slot: int, action: int, opponent_action: int) -> Outcome:
        length = self._lengths[slot]
        if action == REST:
            return self._latest[slot]._replace(reward=0.0, terminal=False, over=False)
        if length is None:
            self._lengths[slot] = 0
            return self._envs[slot].reset()
        outcome = self._envs[slot].step(action, opponent_action)
        if length + 1 >= self._time_limit:
            outcome = outcome._replace(over=True)
        self._lengths[slot] = None if outcome.over else length + 1
        return outcome

    def set_sticky(self, chances: list[float]) -> None:
        for env, chance in zip(self._envs, chances, strict=True):
            env.sticky = chance

    def state(self, rows: list[None]) -> list[State]:
        return [{"game": env.state(), "length": n} for env, n in zip(self._envs, self._lengths, strict=True)]

    def restore(self, states: list[State]) -> None:
        """A game that can't be put back starts again with its next step."""
        for slot, state in enumerate(states):
            self._lengths[slot] = state["length"] if state["game"] else None
            if state["game"]:
                self._envs[slot].restore(state["game"])

    def close(self) -> None:
        for env in self._envs:
            env.close()
