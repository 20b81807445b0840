"""Which of a user's own networks may open a model that was trained with one."""

from collections.abc import Sequence
from pathlib import Path

from arcade_dqn import own_code
from arcade_dqn.errors import ArcadeError
from arcade_dqn.own_code import Code

offered: list[str] = []  # full names, the latest first


def offer(networks: Code | Sequence[Code] | None) -> None:
    """From now on, this process may open models with these."""
    for network in networks if isinstance(networks, list | tuple) else [networks] if networks else []:
        note(own_code.give(network, "network"))  # type: ignore[arg-type]


def note(name: str) -> None:
    offered[:] = [name, *(other for other in offered if other != name)]


def offer_if_trained_here(name: str) -> None:
    """The window lists models without being given any, so it goes by what the user has trained with."""
    for noted in own_code.noted_names():
        if own_code.short(noted) == name and Path(noted.rpartition(":")[0]).is_file():
            offer(noted)


def candidates(model: Path, name: str) -> list[str]:
    """Those of its own name first. A file may have been renamed, and the model's probe tells if one fits."""
    if not offered:
        raise ArcadeError(
            f"{model} was trained with a network of someone's own. Code runs only if you name it: "
            f"if you trust it, give --network {name}"
        )
    member = name.rpartition(":")[2]
    return sorted(offered, key=lambda each: (own_code.short(each) != name, not each.endswith(f":{member}")))
