"""From a large picture to the small one that an agent sees."""

import cv2
import numpy as np

from arcade_dqn.settings.environment import View


def _tent(pixels: int, cells: int) -> np.ndarray:
    """How much of each pixel (a column) goes into each cell (a row). Positions count in 1/cells pixels."""
    pixel, cell = np.arange(pixels)[None, :] * cells, np.arange(cells)[:, None] * pixels
    share = (2 * pixels - abs((2 * pixel + cells) - (2 * cell + pixels))).clip(0)
    # Small whole numbers add up exactly in any order, so that every machine sees the same bytes.
    return share // np.gcd.reduce(share, axis=None)


def _lanes(pixels: int, cells: int, lanes: tuple[int, ...]) -> np.ndarray:
    """A cell for each paddle alone, so that the ball is never mixed with one, and tents between them."""
    left, right = slice(lanes[0], lanes[1] + 1), slice(lanes[2], lanes[3] + 1)
    court, tents = right.start - left.stop, cells - 2
    pixel, centre = (2 * np.arange(court) + 1) * (tents - 1), 2 * court * np.arange(tents)[:, None]
    share = np.zeros((cells, pixels), np.int64)
    share[1:-1, left.stop : right.start] = 2 * (2 * court - abs(pixel - centre)).clip(0)
    share[0, left] = share[-1, right] = court  # a paddle is far larger than the ball
    share[1, : left.start] = share[-2, right.stop :] = 2 * court  # a ball that has gone past
    return share // np.gcd.reduce(share, axis=None)


class Shrinker:
    """Shrinks one plane of a picture, takes the background away and brightens.

    Plain averaging (`area`) forgets where in its cell the ball is. `tent` shares a pixel between the
    two nearest cells by distance, so their ratio keeps the place, and a tiny picture is enough.
    """

    def __init__(self, view: View, rows: int, columns: int) -> None:
        self._view, self.shape = view, (min(view.height, rows), min(view.width, columns))
        down = _tent(rows, self.shape[0])
        across = _lanes(columns, view.width, view.lanes) if view.lanes else _tent(columns, self.shape[1])
        self._rows, self._columns = down.astype(np.float64), np.ascontiguousarray(across.T, np.float32)
        totals = np.outer(down.sum(1), across.sum(1))
        self._scale = view.gain / totals.max()
        self._black = totals * view.background - 0.5 / self._scale  # the half rounds to nearest

    def __call__(self, plane: np.ndarray) -> np.ndarray:
        view = self._view
        if view.shrink == "tent":
            cells = self._rows @ (plane.astype(np.float32) @ self._columns)
            cells -= self._black
            cells *= self._scale
        elif (view.background, view.gain) == (0, 1):
            return cv2.resize(plane, self.shape[::-1], interpolation=cv2.INTER_AREA)
        else:
            means = cv2.resize(plane.astype(np.float32), self.shape[::-1], interpolation=cv2.INTER_AREA)
            cells = (means - view.background) * view.gain + 0.5
        return np.minimum(np.maximum(cells, 0), 255).astype(np.uint8)

    def spread(self, cells: np.ndarray) -> np.ndarray:
        """The way back: a value for each cell, laid over the large picture."""
        return self._rows.T @ cells @ self._columns.T
