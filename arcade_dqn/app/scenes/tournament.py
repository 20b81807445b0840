"""A tournament's table, large enough for a projector. It fills as the bouts are played."""

import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.loading import match_points, start_duel
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scroll_list import ScrollList
from arcade_dqn.app.widgets import Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.play.entrants import gathered
from arcade_dqn.play.tournament import ROUNDS, Standing, Tournament
from arcade_dqn.runs.export import write_table
from arcade_dqn.runs.library import Source

TABLE = FRect(12, 48, 616, 276)
PLACE_X, NAME_X, RANGE_X, RANGE_WIDTH = 8, 110, 400, 130


class TournamentScene(Scene):
    title = "TOURNAMENT"

    def __init__(
        self, window: Window, sources: Sequence[Source], env: str | None = None, seed: int = 0,
        rounds: int = ROUNDS, csv: Path | None = None,
    ) -> None:  # fmt: skip
        super().__init__(window)
        self.contest: Tournament | None = None
        self.list = ScrollList[Standing](TABLE, 23, [], self._draw_row, self._pick)
        self.list.enabled, self.picked, self.doing = False, "", "Opening the hand-ins..."
        self.widgets = Widgets([self.list, self.back_button()])
        self._table: list[Standing] = []
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._hold, args=(sources, env, seed, rounds, csv))
        self._thread.start()

    def _hold(
        self, sources: Sequence[Source], env: str | None, seed: int, rounds: int, csv: Path | None
    ) -> None:
        """The bouts are played in other processes, so this thread mostly waits."""
        try:
            with gathered(sources, env, for_two=True) as field:
                self.contest = contest = Tournament(field, seed, rounds)
                self._table, self.doing = contest.standings(), "The first bouts are being played"
                with closing(contest.play(politely=True)) as bouts:
                    for _ in bouts:
                        self._table = contest.standings()
                        self.doing = f"{contest.bouts_played} of {contest.bouts_due} bouts played"
                        if self._leaving.is_set():
                            return
                self.doing = "Final standings"
                if csv:
                    write_table(csv, [Standing._fields, *self._table])
                self._leaving.wait()  # models that came in archives last as long as the field does
        except (ArcadeError, OSError) as error:
            self.doing = ""
            self.window.say(explain(error))

    def update(self) -> None:
        if not (self._thread.is_alive() or self._table):
            return self.go_back()
        if (table := self._table) and table is not self.list.entries:
            name = self.list.entry.name if self.list.index else None
            self.list.entries, self.list.enabled = table, True
            self.list.select(next((n for n, row in enumerate(table) if row.name == name), 0))

    def leave(self) -> None:
        self._leaving.set()

    def _pick(self) -> None:
        row = self.list.entry
        if row.rating is None or not (self.contest and (game := self.contest.field.game)):
            return
        if not self.picked or self.picked == row.name:
            self.picked = "" if self.picked else row.name
            return
        models = {each.name: each.model for each in self.contest.field.hand_ins if each.model}
        names, self.picked = (self.picked, row.name), ""
        start_duel(self.window, models[names[0]], models[names[1]], match_points(self.window, game), names)

    def _draw_row(self, painter: Painter, box: FRect, row: Standing, selected: bool) -> None:
        top = box.y + 4
        if row.rating is None or row.low is None or row.high is None:
            painter.text(row.name, box.x + NAME_X, top, theme.DIM, 2, room=200)
            painter.text(row.note, box.right - 8, top + 4, theme.RED, align="right", room=280)
            return
        ink = theme.ORANGE if row.name == self.picked else theme.GOLD if row.best_place == 1 else theme.TEXT
        place = row.place("-")
        painter.text(place, box.x + PLACE_X, top, theme.DIM, 2)
        width = painter.text(row.name, box.x + NAME_X, top, ink, 2, room=RANGE_X - NAME_X - 20)
        if row.note:
            painter.text("*", box.x + NAME_X + width + 4, top, theme.RED)
        reach = max(max(-(each.low or 0), each.high or 0) for each in self.list.entries) or 1
        left, middle, right = (
            box.x + RANGE_X + RANGE_WIDTH * (1 + x / reach) / 2 for x in (row.low, row.rating, row.high)
        )
        painter.fill(FRect(left, box.centery - 2, right - left, 4), theme.EDGE)
        painter.fill(FRect(middle - 1, box.centery - 5, 3, 10), theme.CYAN)
        painter.text(f"{row.rating:+}", box.right - 8, top, ink, 2, "right")

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        painter.text(self.doing, 150, 16, theme.CYAN)
        for text, x in (("PLACE", PLACE_X), ("NAME", NAME_X), ("RATING, AND ITS RANGE", RANGE_X + 30)):
            painter.text(text, TABLE.x + x, TABLE.y - 12, theme.DIM)
        note = self.list.entry.note if self.list.entries else ""
        painter.text(note, theme.MARGIN, 329, theme.RED, room=TABLE.w)
        hint = (
            f"{self.picked} takes the left. Choose its opponent."
            if self.picked
            else "Choose any two to see them play."
        )
        painter.text(hint, theme.MARGIN, 342, theme.TEXT)
        painter.text(
            "Where ranges meet, the order is not settled.", TABLE.right, 342, theme.DIM, align="right"
        )
