"""Muon (Jordan and others, 2024): a layer's step is made equally long in all of its directions.

A few directions fill most of a gradient, such as "the ball is on the left". What decides a point, such as
its exact speed, is faint beside them. Muon learns both at the same pace, and so needs far fewer games.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from arcade_dqn.agents.dqn.optimizer import Optimizer, gradients_of

MOMENTUM = 0.95
ADAMS_STEP = 0.2  # its usual size, so that a learning rate means the same to both


def orthogonal(matrix: Tensor) -> Tensor:
    """The same directions, each stretched to a length near 1, by five rounds of Newton-Schulz."""
    if len(matrix) > matrix.shape[1]:  # the wide way round is less work
        return orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(Optimizer):
    """For the layers' matrices. Biases and other single rows are left to AdamW."""

    def __init__(
        self, network: nn.Module, learning_rate: Tensor, weight_decay: float, bfloat16: bool
    ) -> None:
        rows = nn.ParameterList(weight for weight in network.parameters() if weight.dim() < 2)
        super().__init__("adamw", rows, learning_rate, weight_decay)
        self._precision = torch.bfloat16 if bfloat16 else torch.float32
        self._matrices = [
            weight for weight in network.parameters() if weight.dim() >= 2 and weight.requires_grad
        ]
        self._momenta = [torch.zeros_like(weight) for weight in self._matrices]

    def step(self, loss: Tensor) -> None:
        gradients = gradients_of(loss, self._matrices + self._weights)
        self.descend(gradients[len(self._matrices) :])
        with torch.no_grad():
            kept = 1 - self._rate * self._decay
            for weight, momentum, gradient in zip(self._matrices, self._momenta, gradients, strict=False):
                momentum.lerp_(gradient, 1 - MOMENTUM)
                ahead = gradient.lerp(momentum, MOMENTUM).flatten(1)  # Nesterov's look ahead
                move = orthogonal(ahead.to(self._precision)).reshape(weight.shape)
                weight.mul_(kept).addcmul_(move, self._rate, value=-ADAMS_STEP * math.sqrt(max(ahead.shape)))

    def state(self) -> dict[str, Any]:
        return {"rows": super().state(), "momenta": [momentum.cpu().numpy() for momentum in self._momenta]}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state["rows"])
        for momentum, saved in zip(self._momenta, state["momenta"], strict=True):
            momentum.copy_(torch.from_numpy(np.asarray(saved)))
