"""A game that is a user's function, which makes a Gymnasium environment. It gets an id like any other."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from arcade_dqn.errors import ArcadeError


@dataclass
class Maker:
    function: Callable[..., gymnasium.Env]

    def __call__(self, render_mode: str | None = None, **arguments: Any) -> gymnasium.Env:
        takes_it = render_mode and "render_mode" in inspect.signature(self.function).parameters
        env = self.function(**arguments, **({"render_mode": render_mode} if takes_it else {}))
        if not isinstance(env, gymnasium.Env):
            raise ArcadeError(f"It should return a gymnasium.Env, not {type(env).__name__!r}.")
        if render_mode and not takes_it:
            env.unwrapped.render_mode = render_mode
        return env


def id_of(name: str) -> str:
    return f"own/{re.sub(r'\W', '', name)}-v0"


def register(function: Callable[..., gymnasium.Env], name: str = "") -> str:
    named = getattr(function, "func", function)  # a partial has no name of its own
    env = id_of(name or getattr(named, "__name__", type(named).__name__))
    gymnasium.registry[env] = EnvSpec(env, Maker(function), order_enforce=False)  # type: ignore[arg-type]
    return env
