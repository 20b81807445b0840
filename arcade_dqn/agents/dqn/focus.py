"""Seeing a picture from the agent's own paddle, which is the bright spot in its last column."""

import torch
from torch import Tensor, nn

PLACES = 16  # in each row, at which the paddle can be
OVERVIEW_ROWS = 8


def tents(centres: Tensor, height: int) -> Tensor:
    """How much of each row goes to each centre. The first and last centres only bound their neighbours."""
    rows = torch.arange(height)
    above, middle, below = centres[..., :-2, None], centres[..., 1:-1, None], centres[..., 2:, None]
    return torch.minimum((rows - above) / (middle - above), (below - rows) / (below - middle)).clamp(min=0)


class Focus(nn.Module):
    """Rows around the paddle, fine nearby and coarse far off, and a small overview of the whole.

    "The ball is just above my paddle" then lights the same inputs at any height, so it is learned once.
    """

    def __init__(self, shape: tuple[int, ...], rows: int) -> None:
        super().__init__()
        planes, height, width = shape
        self.size = planes * (rows + OVERVIEW_ROWS) * width + 2
        with torch.device("cpu"):  # tables, not weights: a blueprint needs them too
            steps = torch.arange(rows + 2) - (rows + 1) / 2
            paddle = torch.arange((height - 1) * PLACES + 1).unsqueeze(1) / PLACES
            near = tents(paddle + steps * (1 + (steps / 4) ** 2), height)
            whole = tents((torch.arange(OVERVIEW_ROWS + 2) - 0.5) * height / OVERVIEW_ROWS - 0.5, height)
            self.views = nn.Buffer(torch.cat([near, whole.expand(len(near), -1, -1)], 1), persistent=False)
            self.rows = nn.Buffer(torch.arange(height).float(), persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        lane = frames[:, -1, :, -1].detach().float().clamp(min=0)
        paddle = (lane * self.rows).sum(1) / (lane.sum(1) + 1e-6)  # its centre of brightness
        views = self.views.index_select(0, (paddle * PLACES).round().long())
        with torch.autocast(frames.device.type, enabled=False):  # such small products are slower in bfloat16
            seen = torch.bmm(views, torch.cat(frames.unbind(1), dim=2).float()).flatten(1)
        room = torch.stack([paddle, len(self.rows) - 1 - paddle], dim=1) * (3 / len(self.rows))
        return torch.cat([seen, room], dim=1).to(frames.dtype)
