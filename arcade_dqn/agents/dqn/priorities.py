"""Drawing transitions in proportion to their priority."""

import torch
from torch import Tensor

BLOCK = 128


class Priorities:
    """A priority for each slot; 0 means that the slot must not be drawn.

    A draw finds its block and then its slot. That is a sum tree two levels deep, which takes a few
    whole-tensor operations on any device.
    """

    def __init__(self, slots: int, device: torch.device) -> None:
        self.values = torch.zeros(-(-slots // BLOCK) * BLOCK, device=device)

    def draw(self, count: int, uniform: bool = False) -> Tensor:
        """One slot from each of `count` equal shares of the total.

        If `uniform`, all priorities are 0 or 1. The shares then end between slots, so none is drawn twice.
        """
        blocks = self.values.view(-1, BLOCK)
        sums = blocks.sum(1).double()
        ends = sums.cumsum(0)
        jitter = torch.rand(count, dtype=ends.dtype, device=ends.device)
        if uniform:
            cuts = torch.arange(count + 1, device=ends.device) * ends[-1] // count
            marks = cuts[:-1] + (jitter * cuts.diff()).floor() + 0.5
        else:
            marks = (torch.arange(count, device=ends.device) + jitter) * (ends[-1] / count)
        block = torch.searchsorted(ends, marks, right=True).clamp(max=len(ends) - 1)
        through_block = (1 - (ends[block] - marks) / sums[block]).clamp(0, 1 - 1e-6).float()
        within = blocks.index_select(0, block).cumsum(1)
        slot = torch.searchsorted(within, through_block.unsqueeze(1) * within[:, -1:], right=True)
        return block * BLOCK + slot.squeeze(1).clamp(max=BLOCK - 1)
