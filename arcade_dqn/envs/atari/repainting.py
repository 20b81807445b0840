"""A new level is often the old one in other colours. With the scenery repainted, it looks the same again."""

import numpy as np

PROBES = 31  # pixels that are looked at in each region
AGREEING_SHARE = 0.75


class Repainting:
    """A region is all of the scenery that has one colour."""

    def __init__(self, scenery: np.ndarray) -> None:
        _, self._firsts, self._regions, sizes = np.unique(
            scenery @ [2**16, 2**8, 1], return_index=True, return_inverse=True, return_counts=True
        )
        self._large = np.flatnonzero(sizes >= 2 * PROBES)  # a small one may lie under a passing thing
        evenly = (np.arange(PROBES) + 0.5) / PROBES
        self._probes = np.array(
            [np.flatnonzero(self._regions == n)[(evenly * sizes[n]).astype(int)] for n in self._large]
        )

    def __call__(self, scenery: np.ndarray, screen: np.ndarray) -> np.ndarray:
        """Each region takes the colour that most of it has on this screen, if there is one."""
        seen = screen.reshape(-1, 3)[self._probes]
        usual = np.sort(seen, axis=1)[:, PROBES // 2]
        is_clear = (seen == usual[:, None]).all(2).mean(1) >= AGREEING_SHARE
        palette = scenery.reshape(-1, 3)[self._firsts]
        palette[self._large[is_clear]] = usual[is_clear]
        return palette.take(self._regions, axis=0)
