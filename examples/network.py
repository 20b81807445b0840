"""A network of your own.

arcade-dqn train --headless --env CartPole-v1 --network examples/network.py:Residual --out runs/mine
arcade-dqn eval runs/mine --network examples/network.py:Residual
"""

import math

from torch import Tensor, nn


class Residual(nn.Module):
    """Each block adds to what it was given, so it need learn only a correction."""

    def __init__(self, shape: tuple[int, ...], actions: int) -> None:
        super().__init__()
        self.first = nn.Linear(math.prod(shape), 128)
        self.block = nn.Sequential(nn.LayerNorm(128), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 128))
        self.last = nn.Sequential(nn.LayerNorm(128), nn.ReLU(), nn.Linear(128, actions))

    def forward(self, states: Tensor) -> Tensor:
        hidden = self.first(states.flatten(1))
        return self.last(hidden + self.block(hidden))
