"""The live chart of a run: a measure above, and below them the share of points won and ε."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from pygame import FRect, Surface

from arcade_dqn.app import theme
from arcade_dqn.app.chart_controls import ChartControls
from arcade_dqn.app.painter import Painter, Point
from arcade_dqn.runs.curves import TITLES, Axis, Curves, Measure, is_logarithmic
from arcade_dqn.runs.words import brief, clock, compact
from arcade_dqn.settings.run import Budget

MOST_DOTS = 600


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high`."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= most)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Axes:
    def __init__(
        self, painter: Painter, box: FRect, end: float, low: float, high: float, scale: Callable = np.asarray
    ) -> None:
        self._painter, self.box, self._end, self._low, self._high = painter, box, end, low, high
        self._scale = scale

    def _points(self, curve: tuple[np.ndarray, np.ndarray], most: int) -> list[Point]:
        """Evenly thinned, so that a long run costs no more to draw than a short one."""
        kept = np.linspace(0, len(curve[0]) - 1, min(len(curve[0]), most)).astype(int)
        xs = self.box.x + curve[0][kept].clip(0) / self._end * self.box.w
        return list(zip(xs.clip(max=self.box.right).tolist(), self._y(curve[1][kept]).tolist(), strict=True))

    def _y(self, values: np.ndarray) -> np.ndarray:
        low, high = self._scale([self._low, self._high])
        shares = (self._scale(values.clip(self._low, self._high)) - low) / (high - low)
        return self.box.bottom - shares * self.box.h

    def grid(self, labels: dict[float, str]) -> None:
        for y, label in zip(self._y(np.array(list(labels))), labels.values(), strict=True):
            self._painter.fill(FRect(self.box.x, y, self.box.w, 0.5), theme.RAISED)
            self._painter.text(label, self.box.x - 4, y - 3, theme.DIM, align="right", room=34)

    def references(self, scores: Mapping[str, float]) -> None:
        """A dashed line for each, or a note at the top for one that is still far above."""
        box, painter, above, x = self.box, self._painter, [], self.box.x + 2
        for name, score in sorted(scores.items(), key=lambda item: item[1]):
            if score > self._high:
                above.append(f"↑ {name} {brief(score)}")
            elif score >= self._low:
                y = float(self._y(np.array([score]))[0])
                for left in range(int(box.x), int(box.right) - 3, 6):
                    painter.fill(FRect(left, y, 3, 0.5), theme.CYAN)
                x += (
                    painter.text(name, x, y + 3 if y < box.y + 9 else y - 9, theme.CYAN) + 8
                )  # never on one another
        painter.text("   ".join(above), box.right, box.y - 3, theme.CYAN, align="right")

    def mark(self, labels: dict[float, str]) -> None:
        for along, label in labels.items():
            x = self.box.x + along / self._end * self.box.w
            self._painter.text(label, x, self.box.bottom + 7, theme.DIM, align="centre")

    def band(self, along: np.ndarray, low: np.ndarray, high: np.ndarray, colour: theme.Colour) -> None:
        red, green, blue = np.average([colour, theme.PANEL], 0, [1, 3]).astype(int).tolist()
        outline = self._points((along, low), 100) + self._points((along, high), 100)[::-1]
        self._painter.shape(outline, (red, green, blue))

    def dots(self, curve: tuple[np.ndarray, np.ndarray], colour: theme.Colour, size: int = 2) -> None:
        for x, y in self._points(curve, MOST_DOTS):
            self._painter.fill(FRect(x - size / 2, y - size / 2, size, size), colour)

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


def axis_marks(axis: Axis, end: float, most: int) -> dict[float, str]:
    if axis != "seconds":
        return {tick: compact(tick) for tick in round_ticks(0, max(end, most), most) if tick <= end}
    unit = 1 if end < 120 else 60
    return {
        tick * unit: clock(tick * unit)
        for tick in round_ticks(0, max(end / unit, most), most)
        if tick * unit <= end
    }


def within_reach(references: Mapping[str, float], values: np.ndarray) -> list[float]:
    """The scores that a chart should span too. One that is far above would flatten the curve."""
    if not references:
        return []
    low = min(references.values())
    reach = low + 4 * (values.max(initial=low) - low)
    return [score for score in references.values() if score <= reach]


def axes_for(painter: Painter, box: FRect, end: float, measure: Measure, values: np.ndarray) -> Axes:
    """With a grid that spans these values."""
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    if is_logarithmic(measure, values):
        powers = round_ticks(math.log10(low), math.log10(high), min(5, int(math.log10(high / low))))
        axes, ticks = Axes(painter, box, end, low, high, np.log10), [10**power for power in powers]
    else:
        high = max(high, low + max(abs(low) * 1e-3, 1e-9)) if high > low else low + 1
        axes, ticks = Axes(painter, box, end, low, high), round_ticks(low, high, 5)
    axes.grid({tick: brief(tick) for tick in ticks})
    return axes


class Chart(CachedDrawing):
    def __init__(
        self,
        box: FRect,
        curves: Curves,
        controls: ChartControls,
        points_to_win: int,
        budget: Budget,
        references: Mapping[str, float],
    ) -> None:
        super().__init__(box, self._paint)
        self.curves, self._controls, self._points = curves, controls, points_to_win
        self._references = references
        self._planned = {"seconds": budget.minutes * 60, "steps": budget.steps, "episodes": budget.episodes}

    def _paint(self, painter: Painter) -> None:
        box, curves, axis = self.box, self.curves, self._controls.axis.value
        painter.panel(box)
        end = max(self._planned[axis], curves.measured("epsilon", axis)[0].max(initial=0), 10)
        upper = FRect(box.x + 40, box.y + 22, box.w - 58, box.h * 0.52)
        lower = FRect(upper.x, upper.bottom + 26, upper.w, box.bottom - upper.bottom - 46)
        self._paint_measure(painter, upper, end)

        axes = Axes(painter, lower, end, 0, 1)
        axes.grid({0: "0%", 0.5: "50%", 1: "100%"})
        axes.line(curves.measured("epsilon", axis), theme.CYAN)
        axes.line(curves.measured("points_won", axis), theme.GREEN)
        legend = {"POINTS WON": theme.GREEN} if self._points else {}
        self._legend(painter, lower.y - 15, legend | {"ε: random moves": theme.CYAN})
        axes.mark(axis_marks(axis, end, 6))

    def _paint_measure(self, painter: Painter, box: FRect, end: float) -> None:
        curves, (axis, measure, window) = self.curves, self._controls.view
        each, line = curves.measured(measure, axis), curves.smoothed(measure, axis, window)
        beside = curves.smoothed("return", axis, window) if measure == "q" else curves.measured("eval", axis)
        spanned: list = [
            line[1] if measure in ("q", "loss") else each[1],
            beside[1] if measure != "loss" else [],
        ]
        spanned += [[-self._points, self._points] if measure in ("score", "eval") else []]
        references = self._references if measure in ("score", "eval") else {}
        values = np.concatenate(spanned)
        axes = axes_for(painter, box, end, measure, np.append(values, within_reach(references, values)))
        axes.references(references)
        legend = {TITLES[measure].upper(): theme.GOLD}
        if measure == "score":
            axes.dots(each, theme.DIM)
            legend = {
                "SCORE": theme.TEXT,
                "each game": theme.DIM,
                f"mean of {window or curves.window}": theme.GOLD,
            }
            legend["evaluation games"] = theme.ORANGE
        axes.line(line, theme.GOLD)
        if measure == "q":
            axes.line(beside, theme.GREEN)
            legend["the return that really followed"] = theme.GREEN
        elif measure != "loss":
            axes.dots(beside, theme.ORANGE, size=4)
        self._legend(painter, self.box.y + 7, legend)

    def _legend(self, painter: Painter, y: float, entries: dict[str, theme.Colour]) -> None:
        x = self.box.x + 8
        for label, colour in entries.items():
            x += painter.text(label, x, y, colour) + 12
