"""Ending endless rallies. Against the console, the same moves bring the same rally round again."""

from collections import Counter, defaultdict
from typing import Self

import numpy as np

from arcade_dqn.envs.history import History

BOREDOM = 0.02  # of a point, for each time. So it first tries a move that it thinks nearly as good.


class Restless:
    """A move counts for less each time that it is made at the very same sight in one rally."""

    def __init__(self) -> None:
        self._tried: defaultdict[int, Counter[tuple[int, int]]] = defaultdict(Counter)  # for each game

    def __call__(self, history: History, q_values: np.ndarray) -> np.ndarray:
        has_ball, choices = history.frames[..., 1:-1].any(axis=(1, 2, 3)), np.zeros(len(q_values), np.int64)
        for game, values in enumerate(q_values.tolist()):
            tried, sight = self._tried[game], hash(history.frames[game].tobytes())
            if not has_ball[game]:
                tried.clear()
            wishes = [value - BOREDOM * tried[sight, action] for action, value in enumerate(values)]
            choices[game] = choice = wishes.index(max(wishes))
            tried[sight, choice] += 1
        return choices

    def __copy__(self) -> Self:
        twin = type(self)()
        twin._tried.update((game, tried.copy()) for game, tried in self._tried.items())
        return twin
