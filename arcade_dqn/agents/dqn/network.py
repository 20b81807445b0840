"""The Q-network: frames and past actions in, the value of each action out."""

import math
import re
from typing import NamedTuple

import torch
from torch import Tensor, nn

from arcade_dqn.agents.dqn.bins import make_bins
from arcade_dqn.agents.dqn.focus import Focus
from arcade_dqn.agents.dqn.own import OwnNetwork
from arcade_dqn.agents.dqn.units import Units
from arcade_dqn.envs.game import Spaces
from arcade_dqn.errors import ArcadeError
from arcade_dqn.settings.environment import View
from arcade_dqn.settings.learning import Architecture, Histogram

MOST_WEIGHTS = 100_000_000
MOST_FEATURES = 5_000_000


class Inputs(NamedTuple):
    frames: Tensor
    past_actions: Tensor
    flipped: Tensor | None = None  # for each state, whether it has been turned upside down


def one_hot(actions: Tensor, count: int) -> Tensor:
    """PyTorch's own checks the numbers first, which slows a small batch."""
    return actions.unsqueeze(-1) == torch.arange(count, device=actions.device)


class BandFilters(nn.Module):
    """Filters as wide as the picture that slide down it, each summed over all heights.

    "The ball is just above my paddle" is the same fact at any height. These filters learn it once,
    where a dense layer would have to learn it again for every row.
    """

    def __init__(self, row_size: int, rows: int, filters: int) -> None:
        super().__init__()
        self.filters = nn.Conv2d(row_size, filters, kernel_size=(1, rows))

    def forward(self, frames: Tensor) -> Tensor:
        rows = torch.cat(frames.unbind(1), dim=2)  # batch, row, all frames' pixels in that row
        # Laid out as one channels-last image with a line for each state, which CPUs convolve fastest.
        responses = self.filters(rows.unsqueeze(0).permute(0, 3, 1, 2)).relu_()
        return responses.permute(0, 2, 3, 1).squeeze(0).sum(1)


class QNetwork(nn.Module):
    def __init__(self, design: Architecture, bins: Histogram | None, view: View, spaces: Spaces) -> None:
        super().__init__()
        self.design, self.action_count = design, len(spaces.actions)
        self.units, self.bins = Units(design, spaces.frame_shape), make_bins(bins) if bins else None
        shape = (view.stack, *spaces.frame_shape)
        if len(shape) == 4:  # each colour of each frame is a channel
            shape = (shape[0] * shape[1], *shape[2:])
        self.own = None
        if design.network:
            self.own = OwnNetwork(
                design.network, shape if len(shape) == 3 else (math.prod(shape),), self.action_count
            )
        else:
            self._add_layers(shape, bins, view)

    def _add_layers(self, shape: tuple[int, ...], bins: Histogram | None, view: View) -> None:
        design = self.design
        for name in ("conv", "band_filters", "focus_rows", "flipped_actions"):
            if getattr(design, name) and len(shape) != 3:
                raise ArcadeError(f"{name} needs a picture, but this game is seen as numbers.")
        if design.flipped_actions and sorted(design.flipped_actions) != [*range(self.action_count)]:
            raise ArcadeError(
                f"flipped_actions should hold each number from 0 to {self.action_count - 1} once."
            )
        self.focus = Focus(shape, design.focus_rows) if design.focus_rows else None
        if design.band_filters and design.band_rows > shape[1]:
            raise ArcadeError("band_rows is more than the picture's height.")
        filters = design.band_filters
        self.bands = BandFilters(shape[0] * shape[2], design.band_rows, filters) if filters else None

        self.conv = nn.Sequential()
        for layer in design.conv:
            filters, size, stride = map(int, re.split("[xs]", layer))
            self.conv.extend([nn.Conv2d(shape[0], filters, size, stride), nn.ReLU(inplace=True)])
            shape = (filters, *((side - size) // stride + 1 for side in shape[1:]))
            if min(shape) < 1 or math.prod(shape) > MOST_FEATURES:
                raise ArcadeError("The conv layers don't fit the picture: they leave nothing, or too much.")
        # As the frames will be. PyTorch documents this form, but leaves it out of its types.
        self.conv.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

        width = self.focus.size if self.focus else math.prod(shape)
        width += design.band_filters + view.past_actions * self.action_count + bool(design.flipped_actions)
        self.dense = nn.Sequential()
        for units in design.hidden:
            self.dense.append(nn.Linear(width, units))
            if design.layer_norm:
                self.dense.append(nn.LayerNorm(units))
            self.dense.append(nn.ReLU(inplace=True))
            width = units

        self.outputs_per_action = bins.value_bins if bins else 1
        self.head = nn.Linear(width, (self.action_count + design.dueling) * self.outputs_per_action)
        if self.bins:
            self.head.bias.data.view(-1, self.outputs_per_action).add_(
                self.bins.first_logits.to(self.head.bias)
            )

    def forward(self, frames: Tensor, past_actions: Tensor, flipped: Tensor | None = None) -> Tensor:
        """For each state and action: Q itself, or the logits of its histogram."""
        frames = self.units.from_frames(frames)
        frames = frames.flatten(1, 2) if frames.dim() == 5 else frames
        if not self.own and len(
            self.conv
        ):  # convolutions want the channels last, and bytes are quicker to move than floats
            frames = torch.stack(frames.unbind(1), dim=3).permute(0, 3, 1, 2)
        kind = frames.device.type
        precision = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        frames = frames.to(precision, copy=True)
        if self.design.input_offset:
            frames -= self.design.input_offset
        if self.design.input_scale != 1:
            frames /= self.design.input_scale
        if self.own:
            return self.own(frames).float().unsqueeze(2)
        features = [self.focus(frames) if self.focus else self.conv(frames).flatten(1)]
        if self.design.conv_norm and len(self.conv):
            features[0] = nn.functional.layer_norm(features[0], features[0].shape[1:]).to(precision)
        if past_actions.numel():
            features.append(one_hot(past_actions, self.action_count).flatten(1).to(precision))
        if self.design.flipped_actions:  # no game is quite the same upside down, so it is told
            features.append(frames.new_zeros(len(frames), 1) if flipped is None else flipped.to(precision))
        if self.bands:
            features.append(self.bands(frames))
        hidden = self.dense(torch.cat(features, dim=1) if features[1:] else features[0])
        outputs = self.head(hidden).float().unflatten(1, (-1, self.outputs_per_action))
        if self.design.dueling:
            value, advantages = outputs[:, :1], outputs[:, 1:]
            outputs = value + advantages - advantages.mean(1, keepdim=True)
        return outputs

    def q_values(self, outputs: Tensor) -> Tensor:
        return (outputs.softmax(2) * self.bins.centres).sum(2) if self.bins else outputs.squeeze(2)


@torch.no_grad()
def follow(follower: nn.Module, leader: nn.Module, share: float) -> None:
    """Moves each weight this share of the way to the leader's."""
    for own, leaders in zip(follower.parameters(), leader.parameters(), strict=True):
        own.copy_(leaders) if share == 1 else own.lerp_(leaders, share)
    if isinstance(leader, QNetwork) and leader.own:  # it may keep more than weights: BatchNorm's means
        for kept, leaders_kept in zip(follower.buffers(), leader.buffers(), strict=True):
            kept.copy_(leaders_kept)


def blueprint(design: Architecture, bins: Histogram | None, view: View, spaces: Spaces) -> QNetwork:
    """The network's shapes with no memory behind them, so that an absurd one is refused for free."""
    # A user's own needs real memory, and must not use up a run's random numbers.
    with torch.random.fork_rng([]) if design.network else torch.device("meta"):
        network = QNetwork(design, bins, view, spaces)
    weights = sum(parameter.numel() for parameter in network.parameters())
    if weights > MOST_WEIGHTS:
        raise ArcadeError(f"The network would have {weights:,} weights; the limit is {MOST_WEIGHTS:,}.")
    return network
