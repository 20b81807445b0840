"""The sums of Q-learning, as pure functions of tensors. Rows are transitions."""

import torch
from torch import Tensor
from torch.nn import functional


def chosen(values: Tensor, actions: Tensor) -> Tensor:
    """Each row's entry for the action that was taken."""
    index = actions.view(-1, *[1] * (values.dim() - 1)).expand(-1, 1, *values.shape[2:])
    return values.gather(1, index).squeeze(1)


def allowed(q: Tensor, masks: Tensor | None) -> Tensor:
    """So that no action that the game forbids is ever the best."""
    return q if masks is None else q.masked_fill(~masks, -1e9)


def n_step_return(
    rewards: Tensor, terminal: Tensor, counted: Tensor, gamma: Tensor | float
) -> tuple[Tensor, Tensor]:
    """The discounted sum of the next rewards, and the discount on the value of the state after them.

    Columns are steps; `counted` is false for those beyond the episode. An ending is a discount of zero.
    """
    discounts = torch.where(counted, gamma * ~terminal, 1.0).cumprod(1)
    before_each_step = torch.cat([torch.ones_like(discounts[:, :1]), discounts[:, :-1]], dim=1)
    return (rewards * counted * before_each_step).sum(1), discounts[:, -1]


def shortfall(q: Tensor, actions: Tensor) -> Tensor:
    """How much worse than the best the action taken seems.

    Advantage learning (Bellemare and others, 2016) takes part of this off the target. The best action
    stays the best, but by a wider gap, which noise in the network is less likely to close.
    """
    return q.amax(1) - chosen(q, actions)


def regression_loss(q: Tensor, targets: Tensor, kind: str) -> Tensor:
    loss = functional.huber_loss if kind == "huber" else functional.mse_loss
    return loss(q, targets, reduction="none")


def cross_entropy(logits: Tensor, histograms: Tensor) -> Tensor:
    return -(histograms * logits.log_softmax(1)).sum(1)
