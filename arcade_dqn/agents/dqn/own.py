"""A user's own network and loss, fitted to the learner. A mistake in either is blamed on its line."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from arcade_dqn import own_code
from arcade_dqn.errors import ArcadeError


def _check(result: object, shapes: list[tuple[int, ...]], wanted: str) -> None:
    if not (isinstance(result, Tensor) and result.shape in shapes):
        found = (
            f"the shape {tuple(result.shape)}" if isinstance(result, Tensor) else repr(type(result).__name__)
        )
        raise ArcadeError(f"It should return a tensor with {wanted}, of shape {shapes[0]}, not {found}.")


def _check_gradient(result: Tensor) -> None:
    if not result.requires_grad:
        raise ArcadeError("Its result has no gradient, so nothing can be learned from it.")


class OwnNetwork(nn.Module):
    """Made as `Network(shape, actions)`. It is called with a batch of that shape, and returns Q-values."""

    def __init__(self, name: str, shape: tuple[int, ...], actions: int) -> None:
        super().__init__()
        self._name, self._shape, self._actions = name, shape, actions
        self.may_learn = False
        make = own_code.find(name, "network")
        with own_code.blaming(name, f"as it was made with ({shape}, {actions})", make):
            self.network = make(shape, actions)
            if not isinstance(self.network, nn.Module):
                raise ArcadeError(f"It should be a torch.nn.Module, not {type(self.network).__name__!r}.")
        with torch.enable_grad():  # mistakes show before the run begins, and lazy layers find their sizes
            q = self(torch.zeros(2, *shape))
        with own_code.blaming(name, "on a batch of states", self.network):
            _check_gradient(q)

    def forward(self, frames: Tensor) -> Tensor:
        # Dropout and BatchNorm are in training mode only where the network is about to learn.
        if (learns := torch.is_grad_enabled() and self.may_learn) != self.network.training:
            self.network.train(learns)
        try:
            q = self.network(frames.reshape(-1, *self._shape))
            _check(q, [(len(frames), self._actions)], "a Q-value for each state and action")
        except Exception as error:
            raise own_code.fault(self._name, "on a batch of states", error, self.network) from error
        return q


def own_loss(name: str) -> Callable[[Tensor, Tensor, Tensor], Tensor]:
    """`loss(q, target)` may return a loss for each transition, or one for the batch."""
    function = own_code.find(name, "loss")

    def weighted(q: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        # The same numbers, with each one's gradient scaled. So the weights count even inside a mean.
        q = q.detach() + weights * (q - q.detach())
        with own_code.blaming(name, "on a batch", function):
            loss = function(q, targets)
            _check(loss, [tuple(q.shape), ()], "a loss for each transition")
            _check_gradient(loss)
        return loss.mean()

    weighted(torch.zeros(2, requires_grad=True), torch.ones(2), torch.ones(2))  # before the run begins
    return weighted
