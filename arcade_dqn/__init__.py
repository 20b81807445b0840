"""Arcade DQN: train a Deep Q-Network on Atari Pong in minutes, then pick up the paddle."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arcade_dqn.errors import ArcadeError
    from arcade_dqn.play.agent import load_agent
    from arcade_dqn.play.evaluation import evaluate
    from arcade_dqn.play.recording import record
    from arcade_dqn.training.api import train

__version__ = "0.1.0"
__all__ = ["ArcadeError", "evaluate", "load_agent", "record", "train"]

_HOMES = {
    "ArcadeError": "errors",
    "evaluate": "play.evaluation",
    "load_agent": "play.agent",
    "record": "play.recording",
    "train": "training.api",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the menu and --help never wait for torch.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
