"""A Gymnasium environment as the trainer plays it. A fault in it is named, with the game and the step."""

import math
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from arcade_dqn.envs.adapter import Adapter
from arcade_dqn.envs.gym.actions import Actions
from arcade_dqn.envs.gym.preprocessing import Numbers, Picture
from arcade_dqn.envs.vector import Env, Outcome
from arcade_dqn.errors import ArcadeError, GameError, explain

_LIBRARIES = tuple(str(Path(module).parent) for module in (gymnasium.__file__, np.__file__, __file__))
OLD_RESET = "its reset should read reset(self, *, seed=None, options=None) and return (observation, info)"
OLD_STEP = "its step should return five values: observation, reward, terminated, truncated, info"


def fault(game: object, doing: str, error: Exception) -> GameError:
    lines = [] if isinstance(error, ArcadeError) else traceback.extract_tb(error.__traceback__)
    lines = [at for at in lines if at.filename.endswith(".py") and not at.filename.startswith(_LIBRARIES)]
    place = f" ({lines[-1].filename}, line {lines[-1].lineno})" if lines else ""
    return GameError(f"{game} failed {doing}. {explain(error)}{place}")


@contextmanager
def blaming(game: object, doing: str) -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except Exception as error:
        raise fault(game, doing, error) from error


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
            observation, info = self._env.reset(seed=int(self._rng.integers(2**31)))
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
