"""Asking for a line of text."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from arcade_dqn.app import font, theme
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.widgets import ALIASES, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.errors import ArcadeError, explain

BOX = FRect(110, 92, 420, 168)
FIELD = FRect(BOX.x + 12, BOX.y + 66, BOX.w - 24, 21)
MOST_LETTERS = 500


class TypingDialog(Scene):
    """It stays open, and says why, if `accept` refuses the text. A shortcut's button puts its text there."""

    takes_text = True

    def __init__(
        self,
        window: Window,
        title: str,
        about: str,
        text: str,
        accept: Callable[[str], object],
        *shortcuts: tuple[str, Callable[[str], str]],
    ) -> None:
        super().__init__(window)
        self.title, self._about, self._accept, self._below = title, about, accept, window.scenes[-1]
        self.text, self.problem, self._is_selected = text, "", True
        buttons = [(label, partial(self._rewrite, rewrite)) for label, rewrite in shortcuts]
        row = FRect(FIELD.x, BOX.bottom - 30, FIELD.w, 20)
        self.widgets = Widgets(button_row(row, ("OK", self._finish), *buttons, ("Cancel", self.go_back)))

    def _rewrite(self, rewrite: Callable[[str], str]) -> None:
        self.text, self._is_selected = rewrite(self.text), True

    def _finish(self) -> None:
        try:
            self._accept(self.text.strip())
        except (ArcadeError, OSError) as error:
            self.problem = explain(error)
        else:
            self.window.pop()

    def press(self, press: Press) -> None:
        if press.key == "erase" or (press.key == "text" and (press.text.strip() or not self._is_selected)):
            kept = "" if self._is_selected else self.text[:-1] if press.key == "erase" else self.text
            typed = "".join(filter(str.isprintable, press.text))
            self.text, self.problem, self._is_selected = (kept + typed)[:MOST_LETTERS], "", False
            self.widgets = Widgets(self.widgets.all)  # so that Enter means OK
        elif press.key == "end" or (press.key == "click" and FIELD.collidepoint(press.at)):
            self._is_selected = False
        elif press.key not in ALIASES:  # those are letters here
            super().press(press)

    def draw(self, painter: Painter) -> None:
        self._below.draw(painter)
        painter.darken()
        painter.panel(BOX.inflate(2, 2), colour=theme.GOLD)
        painter.panel(BOX)
        painter.text(self.title, FIELD.x, BOX.y + 12, theme.GOLD, 2, room=FIELD.w)
        painter.paragraph(self._about, FRect(FIELD.x, BOX.y + 36, FIELD.w, 24), theme.TEXT)
        painter.panel(FIELD, colour=theme.NIGHT)
        shown = font.shorten(self.text, FIELD.w - 16)
        if self._is_selected and shown:
            painter.fill(FRect(FIELD.x + 4, FIELD.y + 4, font.width(shown) + 4, 13), theme.EDGE)
        width = painter.text(shown, FIELD.x + 6, FIELD.y + 7)
        painter.fill(FRect(FIELD.x + 8 + width, FIELD.y + 4, 1, 13), theme.GOLD)
        painter.paragraph(self.problem, FRect(FIELD.x, FIELD.bottom + 6, FIELD.w, 36), theme.RED)
        self.widgets.draw(painter)
