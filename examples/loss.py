"""A loss of your own.

arcade-dqn train --headless --env CartPole-v1 --loss examples/loss.py:cautious
"""

import torch
from torch import Tensor


def cautious(q: Tensor, target: Tensor) -> Tensor:
    """Expecting too much costs twice as much as expecting too little."""
    error = q - target
    return torch.where(error > 0, 2.0, 1.0) * error**2
