"""A grid world drawn as its agent understands it: values as colour and numbers, and the policy as arrows."""

import cv2
import numpy as np

from arcade_dqn.envs.live import Values

WIDTH, HEIGHT, KEY_HEIGHT = 800, 600, 90
LOW, HIGH = np.array([30, 38, 84]), np.array([20, 135, 150])
NIGHT, INK, WALKER = (14, 17, 36), (238, 240, 255), (255, 200, 87)
DANGER, GOAL = (110, 24, 44), (111, 214, 122)
_STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_ARROW = np.array([1, 1j, 0.35j, -1 + 0.35j, -1 - 0.35j, -0.35j, -1j])  # its corners, pointing right


def _write(picture: np.ndarray, text: str, x: float, y: float, size: float, centred: bool = False) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 2)
    corner = round(x - centred * width / 2), round(y + height / 2)
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, size, INK, 2, cv2.LINE_AA)


def _draw_arrow(picture: np.ndarray, direction: str, x: float, y: float, size: float) -> None:
    corners = complex(x, y) + _ARROW * complex(*_STEPS[direction]) * size
    cv2.fillPoly(picture, [np.c_[corners.real, corners.imag].round().astype(np.int32)], INK, cv2.LINE_AA)


class GridPicture:
    def __init__(self, letters: np.ndarray, directions: list[str], danger: str) -> None:
        """`letters` is the map, with G for the goal and H for what `danger` names."""
        self._letters, self._directions, self._danger = letters, directions, danger
        self._side = min(WIDTH // letters.shape[1], (HEIGHT - KEY_HEIGHT) // letters.shape[0])
        self._values: Values | None = None
        self._board: np.ndarray | None = None

    def draw(self, values: Values | None, state: int) -> np.ndarray:
        if self._board is None or values != self._values:  # a newer snapshot has taken the seat
            self._values = values
            self._board = self._draw_board(values(np.eye(self._letters.size, dtype="f4")) if values else None)
        picture = self._board.copy()
        cv2.rectangle(self.cell(picture, state), (0, 0), (self._side - 3,) * 2, WALKER, 8)
        return picture

    def _draw_board(self, q: np.ndarray | None) -> np.ndarray:
        """Without an agent's values, it is just the map."""
        letters, side = self._letters.ravel(), self._side
        values = np.zeros(len(letters)) if q is None else np.nanmax(q, axis=1)
        walkable = values[~np.isin(letters, ["H", "G"])]
        warmth = (values - walkable.min()) / max(np.ptp(walkable), 1e-9)
        reach = abs(walkable).max()
        decimals = 2 if reach < 9.99 else 1 if reach < 99.9 else 0
        board = np.full((HEIGHT, WIDTH, 3), NIGHT, np.uint8)
        for state, letter in enumerate(letters):
            cell = self.cell(board, state)
            cell[:] = {"H": DANGER, "G": GOAL}.get(letter) or LOW + (HIGH - LOW) * warmth[state]
            if letter in "HG" or q is None:
                continue
            _write(cell, f"{values[state]:z.{decimals}f}", side / 2 - 1, 0.7 * side, side / 95, centred=True)
            if np.nanmin(q[state]) < values[state]:  # no arrow where nothing is known yet
                _draw_arrow(cell, self._directions[np.nanargmax(q[state])], side / 2, side / 3, side / 6)
        if q is not None:
            self._draw_values_key(board[-KEY_HEIGHT:])
        self._draw_key(board[-KEY_HEIGHT:])
        return board

    def _draw_values_key(self, key: np.ndarray) -> None:
        key[14:38, 40:120] = np.linspace(LOW, HIGH, 80)
        _write(key, "the best Q-value there", 132, 24, 0.8)
        _draw_arrow(key, "right", 532, 26, 12)
        _write(key, "the best move", 556, 24, 0.8)

    def _draw_key(self, key: np.ndarray) -> None:
        swatches = {
            40: (WALKER, 4, "the walker"),
            290: (DANGER, -1, self._danger),
            520: (GOAL, -1, "the goal"),
        }
        for x, (colour, thickness, name) in swatches.items():
            cv2.rectangle(key, (x, 54), (x + 24, 78), colour, thickness)
            _write(key, name, x + 36, 64, 0.8)

    def cell(self, picture: np.ndarray, state: int) -> np.ndarray:
        (rows, columns), side = self._letters.shape, self._side
        top = (HEIGHT - KEY_HEIGHT - rows * side) // 2 + state // columns * side
        left = (WIDTH - columns * side) // 2 + state % columns * side
        return picture[top + 1 : top + side - 1, left + 1 : left + side - 1]
