"""The networks that learn a reward. A few hundred choices can't fit many weights, so theirs are shared."""

import math

import torch
from torch import Tensor, nn

from arcade_dqn.agents.dqn.network import BandFilters, one_hot
from arcade_dqn.envs.game import Rays, Spaces

FEATURES_A_MEMBER = 16


class PictureFeatures(nn.Module):
    """Filters summed over all heights, so that one choice teaches about a ball at any height."""

    def __init__(self, spaces: Spaces, scale: float, count: int) -> None:
        super().__init__()
        shape, self.scale = spaces.frame_shape, scale
        self.bands = BandFilters(2 * math.prod(shape) // shape[-2], min(3, shape[-2]), count)

    def forward(self, before: Tensor, actions: Tensor, after: Tensor) -> Tensor:
        picture_and_change = torch.stack([before.float(), after.float() - before], dim=1)
        return self.bands(picture_and_change.flatten(1, -3) / self.scale)


class RayFeatures(nn.Module):
    """The same filters for each ray, on what is near.

    Far things are left out, or the agent would learn to gaze at a prize in place of taking it.
    """

    NEAR = 2.0
    MOTION_ALONE = 0.05  # it takes many choices to show that moving matters in itself

    def __init__(self, spaces: Spaces, layout: Rays, count: int) -> None:
        super().__init__()
        self.action_count, self.layout = len(spaces.actions), layout
        self.gains = nn.Buffer(torch.tensor(layout.gains))
        self.rays = nn.Linear(2 * len(layout.gains), count, bias=False)
        self.motion = nn.Linear(2 + self.action_count, count, bias=False)
        nn.init.zeros_(self.motion.weight)

    def forward(self, before: Tensor, actions: Tensor, after: Tensor) -> Tensor:
        rays = torch.stack([before, after], dim=1)[:, :, :-2]
        rays = rays.unflatten(2, (self.layout.ray_count, -1)).transpose(1, 2)
        nearness = rays[..., :-2] * self.gains * (self.NEAR - rays[..., -1:] * self.layout.reach).relu()
        motion = self.motion(torch.cat([after[:, -2:], one_hot(actions, self.action_count)], dim=1))
        return self.rays(nearness.flatten(2)).relu().sum(1) / 2 * (1 + motion) + self.MOTION_ALONE * motion


class RewardEnsemble(nn.Module):
    """Each member judges a step by the frames before and after it. They differ where choices are lacking."""

    def __init__(self, members: int, spaces: Spaces, input_scale: float, rays: Rays | None) -> None:
        super().__init__()
        self.heads = nn.Parameter(0.1 * torch.randn(members, FEATURES_A_MEMBER))
        count, by_rays = self.heads.numel(), rays if len(spaces.frame_shape) == 1 else None
        self.features = (
            RayFeatures(spaces, by_rays, count) if by_rays else PictureFeatures(spaces, input_scale, count)
        )

    def forward(self, frames: Tensor, actions: Tensor) -> Tensor:
        """For each clip, step and member: how much the step adds to the log-odds that the clip is chosen."""
        features = self.features(*(part.flatten(0, 1) for part in (frames[:, :-1], actions, frames[:, 1:])))
        return (features.reshape(*actions.shape, *self.heads.shape) * self.heads).sum(3)
