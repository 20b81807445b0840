"""Q as a histogram. Telling which bin a value falls in is steadier to learn than the value itself."""

import math

import torch
from torch import Tensor, nn

from arcade_dqn.settings.learning import Histogram

WIDEST_RANGE = 1000  # in rewards


class EvenBins(nn.Module):
    """A target is spread by a Gaussian, 0.75 bins wide: HL-Gauss (Farebrother and others, 2024)."""

    def __init__(self, count: int, reach: float) -> None:
        super().__init__()
        edges = torch.linspace(-reach, reach, count + 1, device="cpu")
        self.edges = nn.Buffer(edges, persistent=False)
        self.centres = nn.Buffer((edges[1:] + edges[:-1]) / 2, persistent=False)
        self._sigma = 0.75 * 2 * reach / count
        self._reach = reach - self._sigma

    def clamp(self, targets: Tensor) -> Tensor:
        return targets.clamp(-self._reach, self._reach)

    def histogram(self, targets: Tensor) -> Tensor:
        mass = torch.erf((self.edges - targets.unsqueeze(1)) / (self._sigma * math.sqrt(2))).diff()
        return mass / mass.sum(1, keepdim=True)


class WideningBins(nn.Module):
    """Narrow near zero and wide far from it, to suit any game. A target is shared by its two neighbours."""

    def __init__(self, count: int) -> None:
        super().__init__()
        steps = torch.linspace(-1, 1, count, device="cpu") * math.asinh(WIDEST_RANGE)
        self.centres = nn.Buffer(steps.sinh(), persistent=False)

    def clamp(self, targets: Tensor) -> Tensor:
        return targets.clamp(-WIDEST_RANGE, WIDEST_RANGE)

    def histogram(self, targets: Tensor) -> Tensor:
        past_each = ((targets.unsqueeze(1) - self.centres[:-1]) / self.centres.diff()).clamp(0, 1)
        return -past_each.diff(prepend=torch.ones_like(past_each[:, :1]), append=0 * past_each[:, :1])


def make_bins(settings: Histogram) -> EvenBins | WideningBins:
    count, reach = settings.value_bins, settings.value_range
    return EvenBins(count, reach) if reach else WideningBins(count)
