"""A class's models against each other, in Swiss rounds: each meets others that have done about as well."""

import math
from collections import Counter
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.errors import ArcadeError
from arcade_dqn.machine import usable_cores
from arcade_dqn.play.crew import crew
from arcade_dqn.play.entrants import Field, reason
from arcade_dqn.play.match import check_can_share
from arcade_dqn.play.ratings import Bout, rate
from arcade_dqn.play.referee import Referee

ROUNDS = 6
POINTS_A_SIDE, FRAMES_A_SIDE = 15, 3900  # whichever comes first


class Standing(NamedTuple):
    """A row of the table. Its true place is from `best_place` to `worst_place`."""

    name: str
    best_place: int | None = None
    worst_place: int | None = None
    rating: int | None = None
    low: int | None = None
    high: int | None = None
    won: float | None = None
    lost: float | None = None
    drawn: int | None = None
    note: str = ""

    def place(self, between: str) -> str:
        return between.join(map(str, dict.fromkeys((self.best_place, self.worst_place))))


class Tournament:
    def __init__(self, field: Field, seed: int = 0, rounds: int = ROUNDS) -> None:
        if seed < 0 or not 1 <= rounds <= 1000:
            raise ArcadeError("seed should be 0 or more, and rounds from 1 to 1,000.")
        if field.game and not field.game.is_for_two:
            raise ArcadeError(f"A tournament needs a game for two, and {field.game.id} is none. Use `eval`.")
        for each in field.hand_ins:
            try:
                if field.game and each.card and not each.problem:
                    check_can_share(field.game, each.card)
            except ArcadeError:
                each.problem = "It doesn't play from pixels, so it can't take the second seat."
        self.field, self.players, self._seed, self._rounds = field, field.players, seed, rounds
        self.bouts: list[Bout] = []
        self.bouts_due = rounds * math.ceil(len(self.players) / 2) * (len(self.players) > 1)
        self.bouts_played, self._draws, self._rng = 0, Counter[int](), np.random.default_rng(seed)

    def play(self, politely: bool = False) -> Generator[None]:
        """Yields after each bout. `politely` leaves the cores to a window first."""
        count = min(usable_cores(), self.bouts_due, len(self.players))
        with crew(Referee, count, politely) as play_all:
            for number in range(self._rounds if count else 0):
                sides = [side for pair in self._pairs() for side in (pair, pair[::-1])]
                orders = [
                    (
                        self.players[a].model,
                        self.players[b].model,
                        (self._seed, number, a, b),
                        POINTS_A_SIDE,
                        FRAMES_A_SIDE,
                    )
                    for a, b in sides
                ]
                results = play_all(orders)
                for pair, there, back in zip(sides[::2], results, results, strict=True):
                    self._note(pair, there, back)
                    yield

    def _note(self, pair: tuple[int, int], there: tuple | str, back: tuple | str) -> None:
        self.bouts_played += 1
        if isinstance(there, str) or isinstance(back, str):
            for player in (self.players[n] for n in pair):
                failure = reason(player, ArcadeError(there if isinstance(there, str) else back))
                player.notes = [*dict.fromkeys([*player.notes, f"A bout of it failed: {failure}"])]
            return
        draws = there[2] + back[2]
        self._draws.update(dict.fromkeys(pair, draws))
        self.bouts.append(Bout(*pair, there[0] + back[1], there[1] + back[0]))

    def _pairs(self) -> list[tuple[int, int]]:
        """Each takes the nearest below it that it has met least. One left over plays a second bout."""
        met = Counter(frozenset(bout[:2]) for bout in self.bouts)
        ratings = rate(len(self.players), self.bouts)
        # Shaken by the doubt, so that those who may be level get to meet.
        order = np.argsort(-self._rng.normal(ratings.rating, ratings.doubt / 2)).tolist()
        waiting, pairs = list(order), []
        while waiting:
            player = waiting.pop(0)
            others = waiting or [other for other in order[::-1] if other != player]
            pairs.append((player, rival := min(others, key=lambda other: met[frozenset((player, other))])))
            waiting = [other for other in waiting if other != rival]
        return pairs

    def standings(self) -> list[Standing]:
        """The winner first, and last those that could not play. Copies share a result."""
        bouts, count, rows = list(self.bouts), len(self.players), dict[str, Any]()
        if count:
            ratings, points = rate(count, bouts), np.zeros((count, 2))
            for first, second, won, lost in bouts:
                points[[first, second]] += (won, lost), (lost, won)
            for n, (rating, doubt, best, worst) in enumerate(zip(*ratings, *ratings.places(), strict=True)):
                interval = map(round, (rating, rating - doubt, rating + doubt))
                rows[self.players[n].weights] = (
                    int(best),
                    int(worst),
                    *interval,
                    *points[n].tolist(),
                    self._draws[n],
                )
        table = [
            Standing(each.name, note=each.problem)
            if each.problem
            else Standing(each.name, *rows[each.weights])._replace(note=" ".join(each.notes))
            for each in self.field.hand_ins
        ]
        return sorted(table, key=lambda row: math.inf if row.rating is None else -row.rating)
