"""A Gymnasium environment as the trainer plays it. A fault in it is named, with the game and the step."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np

from arcade_dqn.envs.adapter import Adapter
from arcade_dqn.envs.gym.actions import Actions
from arcade_dqn.envs.gym.preprocessing import Numbers, Picture
from arcade_dqn.envs.vector import Env, Outcome
from arcade_dqn.errors import ArcadeError, GameError, explain, place_of

OLD_RESET = "its reset should read reset(self, *, seed=None, options=None) and return (observation, info)"
OLD_STEP = "its step should return five values: observation, reward, terminated, truncated, info"


def fault(game: object, doing: str, error: Exception) -> GameError:
    place = "" if isinstance(error, ArcadeError) else place_of(error)
    return GameError(f"{game} failed {doing}. {explain(error)}{place}")


@contextmanager
def blaming(game: object, doing: str) -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except Exception as error:
        raise fault(game, doing, error) from error


def next_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def with_mask(info: dict[str, Any], env: gymnasium.Env) -> dict[str, Any]:
    has_method = env.has_wrapper_attr("action_masks")
    return {"action_mask": env.get_wrapper_attr("action_masks")()} | info if has_method else info


class RawGym(gymnasium.Wrapper):
    """Deals the games that a GymEnv with these random numbers would."""

    def __init__(self, name: object, env: gymnasium.Env, rng: np.random.Generator) -> None:
        super().__init__(env)
        self._name, self._rng = name, rng

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        with blaming(self._name, "as a game began"):
            observation, info = self.env.reset(seed=next_seed(self._rng))
            return observation, with_mask(info, self.env)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        with blaming(self._name, "in a step"):
            observation, reward, terminated, truncated, info = self.env.step(action)
            return (
                observation,
                np.asarray(reward, float).item(),
                terminated,
                truncated,
                with_mask(info, self.env),
            )


class GymAdapter(Adapter):
    def __init__(
        self,
        preprocess: Numbers | Picture,
        actions: Actions,
        used: tuple[int, ...],
        env: gymnasium.Env | None,
    ) -> None:
        self._preprocess, self._actions, self._env = preprocess, actions, env
        self.used, self._columns = used, np.array(used) - actions.numbers.start

    def check(self, observation: Any) -> None:
        """The preprocessing does."""

    def see(self, observation: Any) -> np.ndarray:
        return self._preprocess(observation)

    def mask(self, info: dict[str, Any] | None) -> np.ndarray | None:
        mask = self._actions.mask(info, self._env)
        return None if mask is None else mask[self._columns]

    def action(self, number: int) -> Any:
        return self._actions.value(number)


class GymEnv(Env):
    def __init__(
        self,
        name: str,
        env: gymnasium.Env,
        adapter: GymAdapter,
        masked: bool,
        by_point: bool,
        rng: np.random.Generator,
    ) -> None:
        self._name, self._env, self._adapter, self._rng = name, env, adapter, rng
        self._masked, self._by_point, self._steps = masked, by_point, 0

    def reset(self) -> Outcome:
        self._steps = 0
        with blaming(self._name, "as a game began"):
            observation, info = self._env.reset(seed=next_seed(self._rng))
            return Outcome(self._adapter.see(observation), mask=self._mask(info, over=False))

    def step(self, action: int, opponent_action: int) -> Outcome:
        self._steps += 1
        adapter = self._adapter
        try:
            value = adapter.action(adapter.used[action])
            observation, reward, terminated, truncated, info = self._env.step(value)
            reward = reward if type(reward) is float else np.asarray(reward, float).item()
            if not math.isfinite(reward):
                raise ArcadeError(f"The reward is {reward}.")
            terminal, over = bool(terminated or (self._by_point and reward)), bool(terminated or truncated)
            return Outcome(adapter.see(observation), reward, terminal, over, self._mask(info, over))
        except GameError:
            raise
        except Exception as error:
            raise fault(self._name, f"at step {self._steps:,} of a game", error) from error

    def _mask(self, info: Any, over: bool) -> np.ndarray | None:
        if not self._masked and "action_mask" not in info:
            return None
        if not self._masked:
            raise ArcadeError(
                "It gives an action_mask now, but gave none at the start. Give one from reset too."
            )
        if (mask := self._adapter.mask(info)) is not None and mask.any():
            return mask
        if mask is None or over:
            return np.ones(len(self._adapter.used), bool)
        raise ArcadeError("Its action mask allows no action, though the game goes on.")

    def close(self) -> None:
        self._env.close()
