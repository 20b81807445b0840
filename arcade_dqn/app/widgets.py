"""Buttons and choices that work by keyboard alone, by mouse alone and by gamepad."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pygame import FRect

from arcade_dqn.app import font, theme
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter

DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
ALIASES = {"w": "up", "s": "down", "a": "left", "d": "right", "space": "accept"}


class Widget:
    box: FRect
    enabled = True

    def press(self, press: Press) -> bool:
        """Returns whether the press meant something to this widget."""
        raise NotImplementedError

    def draw(self, painter: Painter, focused: bool) -> None:
        raise NotImplementedError


@dataclass(eq=False)
class Button(Widget):
    label: str
    action: Callable[[], object]
    box: FRect
    size: int = 1
    enabled: bool = True

    def press(self, press: Press) -> bool:
        if press.key in ("accept", "click"):
            self.action()
        return press.key in ("accept", "click")

    def draw(self, painter: Painter, focused: bool) -> None:
        unfocused = theme.RAISED if self.enabled else theme.PANEL
        painter.panel(self.box, colour=theme.GOLD if focused else unfocused)
        ink = theme.NIGHT if focused else theme.TEXT if self.enabled else theme.EDGE
        top = self.box.centery - font.CAPITAL_HEIGHT * self.size // 2 - 0.5 * (self.box.h % 2)
        painter.text(self.label, self.box.centerx, top, ink, self.size, "centre", self.box.w - 6)


class Choice[T](Widget):
    """One of a few options, stepped through with left and right."""

    def __init__(
        self, label: str, box: FRect, options: dict[T, str], changed: Callable[[], object] = lambda: None
    ) -> None:
        self.label, self.box, self.options, self._changed = label, box, options, changed
        self.value: T = next(iter(options))
        self.label_width = 64 if label else 0

    @property
    def _dial(self) -> FRect:
        return FRect(self.box.x + self.label_width, self.box.y, self.box.w - self.label_width, self.box.h)

    def press(self, press: Press) -> bool:
        steps = {"left": -1, "right": 1, "accept": 1, "click": -1 if press.at[0] < self._dial.centerx else 1}
        if press.key in steps:
            values = list(self.options)
            self.value = values[(values.index(self.value) + steps[press.key]) % len(values)]
            self._changed()
        return press.key in steps

    def draw(self, painter: Painter, focused: bool) -> None:
        dial, top = self._dial, self.box.centery - 4
        painter.text(self.label, self.box.x, top, theme.GOLD if focused else theme.DIM)
        painter.panel(dial, colour=theme.RAISED if self.enabled else theme.PANEL)
        if focused:
            painter.outline(dial, theme.GOLD)
        ink = theme.TEXT if self.enabled else theme.EDGE
        painter.text(self.options[self.value], dial.centerx, top, ink, align="centre", room=dial.w - 26)
        can_turn = self.enabled and len(self.options) > 1
        arrows = theme.EDGE if not can_turn else theme.GOLD if focused else theme.DIM
        painter.text("◀", dial.x + 7, top, arrows)
        painter.text("▶", dial.right - 7, top, arrows, align="right")


def button_row(box: FRect, *buttons: tuple[str, Callable[[], object]]) -> list[Button]:
    width = (box.w + 6) // len(buttons)
    return [
        Button(*button, FRect(box.x + n * width, box.y, width - 6, box.h)) for n, button in enumerate(buttons)
    ]


class Widgets:
    """A screen's widgets, of which one has the focus. Arrows move it to the nearest in that direction."""

    def __init__(self, widgets: Sequence[Widget], focus: Widget | None = None) -> None:
        self.all = list(widgets)
        self._focus = focus or self.all[0]

    @property
    def _usable(self) -> list[Widget]:
        return [widget for widget in self.all if widget.enabled]

    @property
    def focus(self) -> Widget:
        return self._focus if self._focus.enabled else self._usable[0]

    def press(self, press: Press) -> bool:
        """Returns whether something happened that deserves a blip."""
        press = press._replace(key=ALIASES.get(press.key, press.key))
        if press.key in ("point", "click", "scroll-up", "scroll-down"):
            under = next((widget for widget in self._usable if widget.box.collidepoint(press.at)), None)
            self._focus = under or self._focus
            return under is not None and press.key != "point" and under.press(press)
        if self.focus.press(press):
            return True
        before, usable = self.focus, self._usable
        if press.key in ("next", "previous"):
            self._focus = usable[(usable.index(before) + (1 if press.key == "next" else -1)) % len(usable)]
        elif press.key in DIRECTIONS:
            self._focus = self._neighbour(*DIRECTIONS[press.key])
        return self.focus is not before

    def _neighbour(self, dx: int, dy: int) -> Widget:
        here = self.focus.box

        def gaps(widget: Widget) -> tuple[float, float]:
            """How far it lies ahead, and how far to the side."""
            box = widget.box
            across = {1: box.left - here.right, -1: here.left - box.right}
            down = {1: box.top - here.bottom, -1: here.top - box.bottom}
            ahead, aside = (across[dx], down) if dx else (down[dy], across)
            return ahead, max(0, *aside.values())

        ahead = [widget for widget in self._usable if gaps(widget)[0] >= 0]
        return min(ahead, key=lambda widget: gaps(widget)[0] + 3 * gaps(widget)[1], default=self.focus)

    def draw(self, painter: Painter) -> None:
        for widget in self.all:
            widget.draw(painter, widget is self.focus)
