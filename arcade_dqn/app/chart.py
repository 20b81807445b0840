"""The live chart of a run: scores above, and below them the share of points won and ε."""

import math
from collections.abc import Callable

import numpy as np
from pygame import FRect, Surface

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter, Point
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.words import brief, clock

MOST_DOTS = 600


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high`."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= most)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Axes:
    def __init__(self, painter: Painter, box: FRect, end: float, low: float, high: float) -> None:
        self._painter, self.box, self._end, self._low, self._high = painter, box, end, low, high

    def _points(self, curve: tuple[np.ndarray, np.ndarray], most: int) -> list[Point]:
        """Evenly thinned, so that a long run costs no more to draw than a short one."""
        kept = np.linspace(0, len(curve[0]) - 1, min(len(curve[0]), most)).astype(int)
        xs = self.box.x + curve[0][kept].clip(0) / self._end * self.box.w
        return list(zip(xs.clip(max=self.box.right).tolist(), self._y(curve[1][kept]).tolist(), strict=True))

    def _y(self, values: np.ndarray) -> np.ndarray:
        shares = (values.clip(self._low, self._high) - self._low) / (self._high - self._low)
        return self.box.bottom - shares * self.box.h

    def grid(self, labels: dict[float, str]) -> None:
        for y, label in zip(self._y(np.array(list(labels))), labels.values(), strict=True):
            self._painter.fill(FRect(self.box.x, y, self.box.w, 0.5), theme.RAISED)
            self._painter.text(label, self.box.x - 4, y - 3, theme.DIM, align="right", room=34)

    def mark(self, labels: dict[float, str]) -> None:
        for along, label in labels.items():
            x = self.box.x + along / self._end * self.box.w
            self._painter.text(label, x, self.box.bottom + 7, theme.DIM, align="centre")

    def band(self, along: np.ndarray, low: np.ndarray, high: np.ndarray, colour: theme.Colour) -> None:
        red, green, blue = np.average([colour, theme.PANEL], 0, [1, 3]).astype(int).tolist()
        outline = self._points((along, low), 100) + self._points((along, high), 100)[::-1]
        self._painter.shape(outline, (red, green, blue))

    def dots(self, curve: tuple[np.ndarray, np.ndarray], colour: theme.Colour) -> None:
        for x, y in self._points(curve, MOST_DOTS):
            self._painter.fill(FRect(x - 1, y - 1, 2, 2), colour)

    def line(self, curve: tuple[np.ndarray, np.ndarray], colour: theme.Colour, weight: int = 1) -> None:
        self._painter.line(self._points(curve, int(self.box.w)), colour, weight)


class CachedDrawing:
    """Painted again only when there is something new, or the window's size changes."""

    def __init__(self, box: FRect, paint: Callable[[Painter], None]) -> None:
        self.box, self._painting = box, paint
        self._drawn: tuple[tuple[int, int], Surface] | None = None

    def invalidate(self) -> None:
        self._drawn = None

    def draw(self, painter: Painter) -> None:
        place = painter.pixels(self.box).clip(painter.surface.get_rect())
        if self._drawn and self._drawn[0] == painter.size:
            painter.surface.blit(self._drawn[1], place)
        else:
            self._painting(painter)
            self._drawn = painter.size, painter.surface.subsurface(place).copy()


class Chart(CachedDrawing):
    def __init__(self, box: FRect, curves: Curves, points_to_win: int, seconds: float) -> None:
        super().__init__(box, self._paint)
        self.curves, self._points, self._planned_seconds = curves, points_to_win, seconds

    def _paint(self, painter: Painter) -> None:
        box, curves = self.box, self.curves
        painter.panel(box)
        seconds = max(self._planned_seconds, curves.status.seconds if curves.status else 0, 10)
        upper = FRect(box.x + 36, box.y + 22, box.w - 54, box.h * 0.42)
        lower = FRect(upper.x, upper.bottom + 28, upper.w, box.bottom - upper.bottom - 48)

        scores = curves.scores("seconds")[1]
        low, high = scores.min(initial=-self._points), scores.max(initial=self._points or 1)
        axes = Axes(painter, upper, seconds, low, high)
        axes.grid({tick: brief(tick) for tick in round_ticks(low, high, 5)})
        axes.dots(curves.scores("seconds"), theme.DIM)
        axes.line(curves.mean_scores("seconds"), theme.GOLD)
        legend = {"SCORE": theme.TEXT, "each game": theme.DIM, f"mean of {curves.window}": theme.GOLD}
        self._legend(painter, box.y + 7, legend)

        axes = Axes(painter, lower, seconds, 0, 1)
        axes.grid({0: "0%", 0.5: "50%", 1: "100%"})
        axes.line(curves.epsilons("seconds"), theme.CYAN)
        axes.line(curves.points_won("seconds"), theme.GREEN)
        legend = {"POINTS WON": theme.GREEN} if self._points else {}
        self._legend(painter, lower.y - 15, legend | {"ε: random moves": theme.CYAN})

        unit = 1 if seconds < 120 else 60
        axes.mark({tick * unit: clock(tick * unit) for tick in round_ticks(0, seconds / unit, 6)})

    def _legend(self, painter: Painter, y: float, entries: dict[str, theme.Colour]) -> None:
        x = self.box.x + 8
        for label, colour in entries.items():
            x += painter.text(label, x, y, colour) + 12
