"""What every screen has: input, time and paint. Only the top of the window's stack gets them."""

from collections.abc import Callable

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.widgets import Button, Widgets, button_row
from arcade_dqn.app.window import Window

FOOTER = FRect(theme.MARGIN, 330, theme.WIDTH - 2 * theme.MARGIN, 20)


class Scene:
    title, takes_text = "", False
    widgets: Widgets

    def __init__(self, window: Window) -> None:
        self.window = window

    def press(self, press: Press) -> None:
        if press.key == "back":
            self.go_back()
        elif self.widgets.press(press):
            self.window.speaker.blip(880 if press.key in ("accept", "click", "space") else 660)

    def go_back(self) -> None:
        self.window.pop()

    def back_button(self) -> Button:
        return Button("◀ Back", self.go_back, FRect(theme.WIDTH - theme.MARGIN - 60, 9, 60, 18))

    def update(self) -> None:
        """One sixtieth of a second passes."""

    def draw(self, painter: Painter) -> None:
        painter.text(self.title, theme.MARGIN, 11, theme.GOLD, size=2, room=540)
        self.widgets.draw(painter)

    def come_back(self) -> None:
        """The scene above this one has closed."""

    def leave(self) -> None:
        """This scene is closing."""


class Dialog(Scene):
    """A question over the scene below. Any answer closes it."""

    BOX = FRect(140, 120, 360, 116)

    def __init__(
        self, window: Window, title: str, text: str, *answers: tuple[str, Callable[[], object]]
    ) -> None:
        super().__init__(window)
        self.title, self._text, self._below = title, text, window.scenes[-1]

        def closing(action: Callable[[], object]) -> Callable[[], None]:
            def answer() -> None:
                window.pop()
                action()

            return answer

        row = FRect(self.BOX.x + 12, self.BOX.bottom - 32, self.BOX.w - 24, 20)
        self.widgets = Widgets(button_row(row, *((label, closing(action)) for label, action in answers)))

    def draw(self, painter: Painter) -> None:
        self._below.draw(painter)
        painter.darken()
        painter.panel(self.BOX.inflate(2, 2), colour=theme.GOLD)
        painter.panel(self.BOX)
        painter.text(self.title, self.BOX.centerx, self.BOX.y + 14, theme.GOLD, 2, "centre")
        painter.paragraph(
            self._text, FRect(self.BOX.x + 16, self.BOX.y + 40, self.BOX.w - 32, 40), theme.TEXT, "centre"
        )
        self.widgets.draw(painter)
