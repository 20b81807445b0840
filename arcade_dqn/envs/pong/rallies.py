"""Getting out of a rut. Against the console, the same moves bring the same rally, or the same miss, again."""

from collections import Counter, defaultdict
from typing import Self

import numpy as np

from arcade_dqn.envs.history import History

BOREDOM = 0.02  # of a point, for each time. So it first tries a move that it thinks nearly as good.


class Restless:
    """A move counts for less each time that it is made at the very same sight, until a point is won."""

    def __init__(self) -> None:
        self._tried: defaultdict[int, Counter[tuple[int, int]]] = defaultdict(Counter)  # for each game
        self._is_near: dict[int, bool] = {}  # whether the ball was last seen on the agent's side

    def __call__(self, history: History, q_values: np.ndarray) -> np.ndarray:
        choices, courts = q_values.argmax(1), history.frames[..., 1:-1].sum(axis=(1, 2))
        for game, (values, court) in enumerate(zip(q_values.tolist(), courts.tolist(), strict=True)):
            tried, sight = self._tried[game], hash(history.frames[game].tobytes())
            if any(court):
                self._is_near[game] = court.index(max(court)) >= len(court) / 2
                wishes = [value - BOREDOM * tried[sight, action] for action, value in enumerate(values)]
                choices[game] = choice = wishes.index(max(wishes))
                tried[sight, choice] += 1
            elif not self._is_near.get(game):
                tried.clear()
        return choices

    def __copy__(self) -> Self:
        twin = type(self)()
        twin._tried.update((game, tried.copy()) for game, tried in self._tried.items())
        twin._is_near = self._is_near.copy()
        return twin
