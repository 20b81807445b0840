"""The Compare screen: chosen runs laid over each other, and a table of what differs."""

from concurrent.futures import Future

import numpy as np
from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.chart import CachedDrawing, axes_for, axis_marks
from arcade_dqn.app.chart_controls import ChartControls
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.widgets import Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.runs.comparison import Experiment, experiments
from arcade_dqn.runs.curves import TITLES, Curves
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import abridged, brief

COLOURS = (theme.GOLD, theme.CYAN, theme.GREEN, theme.ORANGE, theme.RED, theme.TEXT)
PLOT, TABLE = FRect(12, 36, 616, 190), FRect(12, 256, 616, 96)
SETTINGS_SHOWN = 3


class CompareScene(Scene):
    title = "COMPARE"

    def __init__(self, window: Window, runs: list[RunFolder]) -> None:
        super().__init__(window)
        self._plot = CachedDrawing(PLOT, self._draw_plot)
        self.controls = ChartControls(window, FRect(100, 231, 440, 19), runs, "steps", self._redraw)
        self.widgets = Widgets([*self.controls.widgets, self.back_button()])
        self._loading: Future[list[Experiment]] | None = window.background.submit(
            lambda: experiments(list(map(Curves.of, runs)), len(COLOURS))
        )
        self.experiments: list[Experiment] = []
        self._table = CachedDrawing(TABLE, self._draw_table)

    def update(self) -> None:
        if self._loading and self._loading.done():
            loaded, self._loading = self._loading, None
            self.experiments = loaded.result()
            self._redraw()

    def _redraw(self) -> None:
        self._plot.invalidate()
        self._table.invalidate()

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        self._plot.draw(painter)
        self._table.draw(painter)

    def _draw_table(self, painter: Painter) -> None:
        painter.panel(TABLE)
        if not (shown := self.experiments[: len(COLOURS)]):
            return
        names = list(shown[0].differences)
        more = f"{len(names) - SETTINGS_SHOWN} more settings differ" if len(names) > SETTINGS_SHOWN else ""
        _, measure, window = self.controls.view
        rows = [[more, f"final {measure}", *names]]
        for label, each in zip(abridged([each.label for each in shown], 46), shown, strict=True):
            rows.append([label, brief(each.final(measure, window)), *each.differences.values()])
        columns = [(8, 240), (256, 56), *((320 + 98 * n, 92) for n in range(SETTINGS_SHOWN))]
        for row, (cells, colour) in enumerate(zip(rows, (theme.DIM, *COLOURS), strict=False)):
            for cell, (x, room) in zip(cells, columns, strict=False):
                painter.text(cell, TABLE.x + x, TABLE.y + 6 + 12.5 * row, colour, room=room)

    def _draw_plot(self, painter: Painter) -> None:
        axis, measure, window = self.controls.view
        title = {"score": "MEAN SCORE", "q": "Q-VALUE, WITH THE REAL RETURN DOTTED"}.get(
            measure, TITLES[measure].upper()
        )
        if any(len(each.runs) > 1 for each in self.experiments):
            title += ", AND THE RANGE OF THE SEEDS"
        if len(self.experiments) > len(COLOURS):
            title += f". THE BEST {len(COLOURS)} OF {len(self.experiments)} ARE IN COLOUR"
        painter.panel(PLOT, title)
        bands = [each.band(axis, measure, window) for each in self.experiments]
        returns = [each.band(axis, "return", window) for each in self.experiments if measure == "q"]
        if not any(len(band.along) for band in bands):
            return
        along, _, lowest, highest = np.concatenate([*bands, *returns], axis=1)
        box, end = FRect(PLOT.x + 40, PLOT.y + 22, PLOT.w - 60, PLOT.h - 42), max(along.max(), 1)
        axes = axes_for(painter, box, end, measure, np.concatenate([lowest, highest]))
        for band, colour in zip(bands, COLOURS, strict=False):
            axes.band(band.along, band.lowest, band.highest, colour)
        axes.mark(axis_marks(axis, end, 8))
        for band, colour in zip(returns, COLOURS, strict=False):
            axes.dots((band.along[::3], band.mean[::3]), colour)
        for band in bands[len(COLOURS) :]:
            axes.line((band.along, band.mean), theme.EDGE)
        for band, colour in zip(bands, COLOURS, strict=False):
            # The first is wider, so that it shows under an equal run.
            axes.line((band.along, band.mean), colour, weight=2 if band is bands[0] else 1)
            axes.dots((band.along[-1:], band.mean[-1:]), colour)
