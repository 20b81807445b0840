"""The Compare screen: chosen runs laid over each other, and a table of what differs."""

from concurrent.futures import Future

import numpy as np
from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.chart import Axes, CachedDrawing, round_ticks
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.widgets import Choice, Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.runs.comparison import Experiment, experiments
from arcade_dqn.runs.curves import AXES, Axis, Curves
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import abridged, brief, compact

COLOURS = (theme.GOLD, theme.CYAN, theme.GREEN, theme.ORANGE, theme.RED, theme.TEXT)
PLOT, TABLE = FRect(12, 36, 616, 190), FRect(12, 256, 616, 96)
SETTINGS_SHOWN = 3


class CompareScene(Scene):
    title = "COMPARE"

    def __init__(self, window: Window, runs: list[RunFolder]) -> None:
        super().__init__(window)
        self._plot = CachedDrawing(PLOT, self._draw_plot)
        axes: dict[Axis, str] = {axis: axis for axis in AXES}
        self.axis = Choice("Against", FRect(200, 231, 240, 19), axes, self._plot.invalidate)
        self.axis.value = "steps"
        self.widgets = Widgets([self.axis, self.back_button()])
        self._loading: Future[list[Experiment]] | None = window.background.submit(
            lambda: experiments(list(map(Curves.of, runs)), len(COLOURS))
        )
        self.experiments: list[Experiment] = []
        self._table = CachedDrawing(TABLE, self._draw_table)

    def update(self) -> None:
        if self._loading and self._loading.done():
            loaded, self._loading = self._loading, None
            self.experiments = loaded.result()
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
        rows = [[more, "final score", *names]]
        for label, each in zip(abridged([each.label for each in shown], 46), shown, strict=True):
            rows.append([label, brief(each.final_score), *each.differences.values()])
        columns = [(8, 240), (256, 56), *((320 + 98 * n, 92) for n in range(SETTINGS_SHOWN))]
        for row, (cells, colour) in enumerate(zip(rows, (theme.DIM, *COLOURS), strict=False)):
            for cell, (x, room) in zip(cells, columns, strict=False):
                painter.text(cell, TABLE.x + x, TABLE.y + 6 + 12.5 * row, colour, room=room)

    def _draw_plot(self, painter: Painter) -> None:
        title = "MEAN SCORE"
        if any(len(each.runs) > 1 for each in self.experiments):
            title += ", AND THE RANGE OF THE SEEDS"
        if len(self.experiments) > len(COLOURS):
            title += f". THE BEST {len(COLOURS)} OF {len(self.experiments)} ARE IN COLOUR"
        painter.panel(PLOT, title)
        bands = [each.band(self.axis.value) for each in self.experiments]
        if not any(len(band.along) for band in bands):
            return
        along, _, lowest, highest = np.concatenate(bands, axis=1)
        end, low = max(along.max(), 1), lowest.min()
        high = highest.max() if highest.max() > low + 1e-9 else low + 1
        axes = Axes(painter, FRect(PLOT.x + 40, PLOT.y + 22, PLOT.w - 60, PLOT.h - 42), end, low, high)
        for band, colour in zip(bands, COLOURS, strict=False):
            axes.band(band.along, band.lowest, band.highest, colour)
        axes.grid({tick: brief(tick) for tick in round_ticks(low, high, 6)})
        axes.mark({tick: compact(tick) for tick in round_ticks(0, end, 8)})
        for band in bands[len(COLOURS) :]:
            axes.line((band.along, band.mean), theme.EDGE)
        for band, colour in zip(bands, COLOURS, strict=False):
            # The first is wider, so that it shows under an equal run.
            axes.line((band.along, band.mean), colour, weight=2 if band is bands[0] else 1)
            axes.dots((band.along[-1:], band.mean[-1:]), colour)
