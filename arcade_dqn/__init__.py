"""Arcade DQN: train a Deep Q-Network on Atari in minutes, then pick up the paddle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arcade_dqn.agents.agent import load_agent
    from arcade_dqn.errors import ArcadeError
    from arcade_dqn.launch.train import train
    from arcade_dqn.play.evaluation import evaluate
    from arcade_dqn.play.recording import record

__version__ = "0.1.0"
__all__ = ["ArcadeError", "evaluate", "load_agent", "record", "train"]

_HOMES = {
    "ArcadeError": "errors",
    "evaluate": "play.evaluation",
    "load_agent": "agents.agent",
    "record": "play.recording",
    "train": "launch.train",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the menu and --help never wait for torch.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
