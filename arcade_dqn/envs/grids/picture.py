"""A grid world drawn as its agent understands it: values as colour, and the policy as arrows."""

import numpy as np

from arcade_dqn.envs.live import Values

CELL = 48
LOW, HIGH = np.array([30, 38, 84]), np.array([60, 190, 200])
DANGER, GOAL, INK, WALKER = (110, 24, 44), (111, 214, 122), (238, 240, 255), (255, 200, 87)

_Y, _X = np.mgrid[:CELL, :CELL] - (CELL - 1) / 2
_UP = ((_Y > -11) & (_Y < 0) & (abs(_X) < _Y + 11)) | ((_Y > 0) & (_Y < 10) & (abs(_X) < 3))
_ARROWS = {"up": _UP, "left": _UP.T, "down": _UP[::-1], "right": _UP.T[:, ::-1]}
_RING = abs(np.hypot(_X, _Y) - 18) < 2.5
_INSIDE = np.maximum(abs(_X), abs(_Y)) < CELL / 2 - 1


class GridPicture:
    def __init__(self, letters: np.ndarray, directions: list[str]) -> None:
        """`letters` is the map, with H for a hole or a cliff and G for the goal."""
        self._letters, self.directions = letters, directions
        self._values: Values | None = None

    def draw(self, values: Values, state: int) -> np.ndarray:
        if values != self._values:  # a newer snapshot has taken the seat
            self._values, self._board = (
                values,
                self._draw_board(values(np.eye(self._letters.size, dtype="f4"))),
            )
        picture = self._board.copy()
        self._cell(picture, state)[_RING] = WALKER
        return picture

    def _draw_board(self, q: np.ndarray) -> np.ndarray:
        letters = self._letters.ravel()
        values = np.nanmax(q, axis=1)
        walkable = values[~np.isin(letters, ["H", "G"])]
        warmth = (values - walkable.min()) / max(np.ptp(walkable), 1e-9)
        board = np.full((*np.multiply(self._letters.shape, CELL), 3), (14, 17, 36), np.uint8)
        for state, letter in enumerate(letters):
            cell = self._cell(board, state)
            cell[_INSIDE] = {"H": DANGER, "G": GOAL}.get(letter) or LOW + (HIGH - LOW) * warmth[state]
            if (
                letter not in "HG" and np.nanmin(q[state]) < values[state]
            ):  # no arrow where nothing is known yet
                cell[_ARROWS[self.directions[np.nanargmax(q[state])]]] = INK
        return board

    def _cell(self, picture: np.ndarray, state: int) -> np.ndarray:
        row, column = divmod(state, self._letters.shape[1])
        return picture[row * CELL : (row + 1) * CELL, column * CELL : (column + 1) * CELL]
