"""A long list, of which a few rows are in view."""

from collections.abc import Callable, Sequence

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.widgets import Widget


class ScrollList[T](Widget):
    """A click on the selected row, like Enter, accepts it."""

    def __init__(
        self,
        box: FRect,
        row_height: int,
        entries: Sequence[T],
        draw_row: Callable[[Painter, FRect, T, bool], None],
        accepted: Callable[[], object],
        chosen: Callable[[], object] = lambda: None,
    ) -> None:
        self.box, self.entries, self._height, self._rows = box, entries, row_height, int(box.h // row_height)
        self._draw_row, self._accepted, self._chosen = draw_row, accepted, chosen
        self.index = self._top = 0

    @property
    def entry(self) -> T:
        return self.entries[self.index]

    def select(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.entries) - 1)
        self._top = min(max(self._top, self.index - self._rows + 1), self.index)
        self._chosen()

    def press(self, press: Press) -> bool:
        steps = {"up": -1, "down": 1, "scroll-up": -3, "scroll-down": 3}
        steps |= {"page-up": -self._rows, "page-down": self._rows}
        along = (press.at[1] - self.box.y) / self.box.h
        clicked = self._top + int(along * self._rows)
        if press.key in steps:
            self.select(self.index + steps[press.key])
        elif press.key == "click" and press.at[0] > self.box.right - 8 and len(self.entries) > self._rows:
            self.select(int(along * len(self.entries)))
        elif press.key == "click" and clicked != self.index:
            self.select(clicked)
        elif press.key in ("accept", "click"):
            self._accepted()
        else:
            return False
        return True

    def draw(self, painter: Painter, focused: bool) -> None:
        gap = 3 if self._height > 24 else 1
        for row, entry in enumerate(self.entries[self._top : self._top + self._rows]):
            box = FRect(self.box.x, self.box.y + row * self._height, self.box.w - 8, self._height - gap)
            selected = self._top + row == self.index
            painter.panel(box, colour=theme.RAISED if selected else theme.PANEL)
            if selected and focused:
                painter.outline(box, theme.GOLD)
            self._draw_row(painter, box, entry, selected)
        if len(self.entries) > self._rows:
            track = FRect(self.box.right - 5, self.box.y, 4, self.box.h - gap)
            painter.fill(track, theme.PANEL)
            length = max(8, track.h * self._rows / len(self.entries))
            top = track.y + (track.h - length) * self._top / (len(self.entries) - self._rows)
            painter.fill(FRect(track.x, top, 4, length), theme.DIM)
