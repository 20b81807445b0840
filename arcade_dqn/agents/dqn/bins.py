"""Q as a histogram. Telling which bin a value falls in is steadier to learn than the value itself."""

import math

import torch
from torch import Tensor, nn

from arcade_dqn.settings.learning import Histogram

WIDEST_RANGE = 4000  # in rewards. A value of 1,000 then has room for its Gaussian.


class EvenBins(nn.Module):
    """A target is spread by a Gaussian, 0.75 bins wide: HL-Gauss (Farebrother and others, 2024)."""

    def __init__(self, count: int, reach: float) -> None:
        super().__init__()
        edges = torch.linspace(-reach, reach, count + 1, device="cpu")
        self.edges = nn.Buffer(edges, persistent=False)
        self.centres = nn.Buffer((edges[1:] + edges[:-1]) / 2, persistent=False)
        self._sigma = 0.75 * 2 * reach / count
        self._reach = reach - self._sigma
        self.first_logits = torch.zeros(count, device="cpu")

    def clamp(self, targets: Tensor) -> Tensor:
        return targets.clamp(-self._reach, self._reach)

    def histogram(self, targets: Tensor) -> Tensor:
        mass = torch.erf((self.edges - targets.unsqueeze(1)) / (self._sigma * math.sqrt(2))).diff()
        return mass / mass.sum(1, keepdim=True)


class WideningBins(EvenBins):
    """Even on the scale of asinh, so narrow near zero and wide far from it, to suit any game."""

    def __init__(self, count: int) -> None:
        super().__init__(count, math.asinh(WIDEST_RANGE))
        # The bins on a target's outer side stand for more, which would raise the mean by this factor.
        half_width = math.asinh(WIDEST_RANGE) / count
        excess = math.exp(self._sigma**2 / 2) * math.sinh(half_width) / half_width
        self.centres = nn.Buffer(self.centres.sinh() / excess, persistent=False)
        self.first_logits = (
            -2 * self.centres.asinh().abs()
        )  # or noise in the far bins would drown the first Q

    def clamp(self, targets: Tensor) -> Tensor:
        return targets.clamp(-math.sinh(self._reach), math.sinh(self._reach))

    def histogram(self, targets: Tensor) -> Tensor:
        return super().histogram(targets.asinh())


def make_bins(settings: Histogram) -> EvenBins:
    count, reach = settings.value_bins, settings.value_range
    return EvenBins(count, reach) if reach else WideningBins(count)
