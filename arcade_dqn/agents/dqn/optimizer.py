"""AdamW and RMSProp, as one pass over the weights.

PyTorch's optimizer classes take seconds to import, and their bookkeeping is a tenth of a small update.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam


def gradients_of(loss: Tensor, weights: list[Tensor]) -> list[Tensor]:
    for weight in weights:
        weight.grad = None
    loss.backward()
    return [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]


class Optimizer:
    """RMSProp is Adam with no momentum, so late in a run that the bias correction is gone."""

    def __init__(self, kind: str, network: nn.Module, learning_rate: Tensor, weight_decay: float) -> None:
        self._is_adam, self._rate = kind == "adamw", learning_rate
        self._weights: list[Tensor] = [weight for weight in network.parameters() if weight.requires_grad]
        self._steps = [torch.tensor(0.0 if self._is_adam else 1e6, device=w.device) for w in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._means = [torch.zeros_like(weight) for weight in self._weights if self._is_adam]
        self._decay, self._betas = weight_decay, (0.9, 0.999) if self._is_adam else (0.0, 0.99)  # PyTorch's

    def step(self, loss: Tensor) -> None:
        """Moves the weights a little, so that this loss gets smaller."""
        self.descend(gradients_of(loss, self._weights))

    @torch.no_grad()
    def descend(self, gradients: list[Tensor]) -> None:
        adam(
            self._weights, gradients, self._means or gradients, self._squares, [], self._steps,
            lr=self._rate, beta1=self._betas[0], beta2=self._betas[1], eps=1e-8,
            weight_decay=self._decay, decoupled_weight_decay=self._is_adam,
            fused=True, capturable=self._rate.is_cuda, amsgrad=False, maximize=False,
        )  # fmt: skip

    def _moments(self) -> dict[str, list[Tensor]]:
        if self._is_adam:
            return {"step": self._steps, "exp_avg": self._means, "exp_avg_sq": self._squares}
        return {"square_avg": self._squares}

    def state(self) -> dict[str, Any]:
        moments, count = self._moments().items(), len(self._weights)
        return {str(n): {name: each[n].cpu().numpy() for name, each in moments} for n in range(count)}

    def restore(self, state: dict[str, Any]) -> None:
        for number, saved in state.items():
            for name, each in self._moments().items():
                each[int(number)].copy_(torch.from_numpy(np.asarray(saved[name])))
