"""The shelf: every game as a picture, to scroll through or to find by typing."""

from collections.abc import Callable
from itertools import batched, groupby

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.covers import draw_cover
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.widgets import ALIASES, Widget, Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.envs.shelf import Listed, shelf
from arcade_dqn.runs import library

VIEW, FIELD = FRect(12, 34, 616, 302), FRect(300, 9, 258, 18)
COLUMNS, COVER, PITCH, HEADING = 6, (96, 72), (102, 92), 20
MOST_LETTERS = 40


class Shelf(Widget):
    """Places are counted from the top of the whole shelf, of which `top` is the first line in view."""

    box = VIEW

    def __init__(self, window: Window, chosen: Callable[[Listed], object]) -> None:
        self._window, self._chosen, self._all = window, chosen, shelf()
        self._with_an_agent = library.bundled_models()
        self.find("")

    def find(self, typed: str) -> None:
        self.games = [game for game in self._all if game.matches(typed)]
        self._places, self._headings, y = list[FRect](), dict[str, float](), 0
        for section, games in groupby(self.games, lambda game: game.section):
            self._headings[section], y = y, y + HEADING
            for row in batched(games, COLUMNS, strict=False):
                self._places += [FRect((VIEW.x + 2 + n * PITCH[0], y), COVER) for n in range(len(row))]
                y += PITCH[1]
        self._length, self.index, self.top, self._goal = y, 0, 0.0, 0.0

    def _scroll_to(self, top: float) -> None:
        self._goal = max(0, min(top, self._length - VIEW.h))

    def _select(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.games) - 1)
        y = self._places[self.index].y
        self._scroll_to(min(max(self._goal, y + PITCH[1] - VIEW.h), y - HEADING))

    def _in_row_toward(self, rows: int) -> int:
        here = self._places[self.index]
        lines = sorted({place.y for place in self._places})
        y = lines[min(max(lines.index(here.y) + rows, 0), len(lines) - 1)]
        return min((abs(place.x - here.x), n) for n, place in enumerate(self._places) if place.y == y)[1]

    def point_at(self, x: float, y: float) -> bool:
        under = FRect(x, y - VIEW.y + self.top, 1, 1).collidelist(
            [place.inflate(0, 12).move(0, 6) for place in self._places]
        )
        self.index = self.index if under < 0 else under
        return under >= 0

    def press(self, press: Press) -> bool:
        rows, before = {"up": -1, "down": 1, "page-up": -3, "page-down": 3}, self.index
        if not self.games:
            return False
        if press.key in ("scroll-up", "scroll-down"):
            self._scroll_to(self._goal + PITCH[1] * (-1 if press.key == "scroll-up" else 1))
        elif press.key == "click" and press.at[0] > VIEW.right - 6:
            self._scroll_to((press.at[1] - VIEW.y) / VIEW.h * self._length - VIEW.h / 2)
        elif press.key == "accept" or (press.key == "click" and self.point_at(*press.at)):
            self._chosen(self.games[self.index])
            return True
        elif press.key in rows:
            self._select(self._in_row_toward(rows[press.key]))
        elif press.key in ("left", "right"):
            self._select(self.index + (1 if press.key == "right" else -1))
        return self.index != before

    def glide(self) -> None:
        self.top = (
            self._goal if abs(self._goal - self.top) < 0.5 else self.top + 0.3 * (self._goal - self.top)
        )

    def draw(self, painter: Painter, focused: bool) -> None:
        shift = VIEW.y - self.top
        with painter.within(VIEW):
            for section, y in self._headings.items():
                painter.text(section.upper(), VIEW.x + 2, y + shift + 6, theme.CYAN)
            for n, (game, place) in enumerate(zip(self.games, self._places, strict=True)):
                if (box := place.move(0, shift)).inflate(0, 40).colliderect(VIEW):
                    self._draw_game(painter, game, box, focused and n == self.index)
        if self._length > VIEW.h:
            share = VIEW.h / self._length
            painter.fill(FRect(VIEW.right - 3, VIEW.y, 3, VIEW.h), theme.PANEL)
            painter.fill(FRect(VIEW.right - 3, VIEW.y + self.top * share, 3, VIEW.h * share), theme.DIM)

    def _draw_game(self, painter: Painter, game: Listed, box: FRect, selected: bool) -> None:
        painter.panel(
            box.inflate(4, 4) if selected else box.inflate(2, 2),
            colour=theme.GOLD if selected else theme.RAISED,
        )
        draw_cover(painter, self._window, game, box)
        has_agent = game.bundled_model in self._with_an_agent
        ink = theme.GOLD if selected else theme.TEXT
        painter.text(game.title, box.x, box.bottom + 5, ink, room=box.w - 9 * has_agent)
        if has_agent:
            painter.text("●", box.right, box.bottom + 5, theme.GREEN, align="right")


class ShelfScene(Scene):
    title, takes_text = "GAMES", True

    def __init__(self, window: Window, chosen: Callable[[Listed], object]) -> None:
        super().__init__(window)
        self.shelf, self.typed = Shelf(window, chosen), ""
        self.widgets = Widgets([self.shelf, self.back_button()])

    def press(self, press: Press) -> None:
        if press.key in ("text", "erase") or (press.key == "back" and self.typed):
            kept = {"text": self.typed, "erase": self.typed[:-1], "back": ""}[press.key]
            self.typed = (kept + "".join(filter(str.isprintable, press.text))).lstrip()[:MOST_LETTERS]
            self.shelf.find(self.typed)
            self.widgets = Widgets(self.widgets.all)
        elif press.key not in ALIASES:  # those are letters here
            if press.key == "point" and VIEW.collidepoint(press.at):
                self.shelf.point_at(*press.at)
            super().press(press)

    def update(self) -> None:
        self.shelf.glide()

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        painter.panel(FIELD)
        width = painter.text(self.typed, FIELD.x + 6, FIELD.y + 6, room=FIELD.w - 16)
        painter.fill(FRect(FIELD.x + 7 + width, FIELD.y + 3, 1, 12), theme.GOLD)
        if not self.typed:
            painter.text("Type a few letters to find a game", FIELD.x + 12, FIELD.y + 6, theme.DIM)
        if not self.shelf.games:
            painter.text("No game has those letters.", VIEW.centerx, 160, theme.DIM, 2, "centre")
        x = theme.MARGIN + painter.text("●", theme.MARGIN, 343, theme.GREEN) + 5
        painter.text("comes with a trained agent", x, 343, theme.DIM)
        painter.text("arrows choose     ENTER opens", VIEW.right, 343, theme.DIM, align="right")
