"""The Compare screen: chosen runs laid over each other, and a table of what differs."""

from concurrent.futures import Future

import numpy as np
from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.chart import Axes, round_ticks
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.widgets import Choice, Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.runs.comparison import Band, Experiment, experiments
from arcade_dqn.runs.curves import AXES, Axis, Curves
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import compact

COLOURS = (theme.GOLD, theme.CYAN, theme.GREEN, theme.ORANGE, theme.RED, theme.TEXT)
PLOT, TABLE = FRect(12, 36, 616, 190), FRect(12, 256, 616, 96)
SETTINGS_SHOWN = 4


class CompareScene(Scene):
    title = "COMPARE"

    def __init__(self, window: Window, runs: list[RunFolder]) -> None:
        super().__init__(window)
        self.axis: Choice[Axis] = Choice(
            "Against", FRect(200, 231, 240, 19), {axis: axis for axis in AXES}, self._measure
        )
        self.axis.value = "steps"
        self.widgets = Widgets([self.axis, self.back_button()])
        self._loading: Future[list[Experiment]] | None = window.background.submit(
            lambda: experiments(list(map(Curves.of, runs)))
        )
        self.experiments: list[Experiment] = []
        self._bands: list[Band] = []

    def update(self) -> None:
        if self._loading and self._loading.done():
            loaded, self._loading = self._loading, None
            self.experiments = loaded.result()
            if len(self.experiments) > len(COLOURS):
                self.window.say(
                    f"The first {len(COLOURS)} settings are shown. `arcade-dqn plot` draws them all."
                )
            self._measure()

    def _measure(self) -> None:
        self._bands = [experiment.band(self.axis.value) for experiment in self.experiments[: len(COLOURS)]]

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        painter.panel(PLOT, "MEAN SCORE, AND THE RANGE OF THE SEEDS")
        if any(len(band.along) for band in self._bands):
            self._draw_bands(painter)
        painter.panel(TABLE)
        names = list(self.experiments[0].differences) if self.experiments else []
        more = f"and {len(names) - SETTINGS_SHOWN} more differ" if len(names) > SETTINGS_SHOWN else ""
        rows = [([more, *names], theme.DIM)]
        rows += [
            ([e.label, *e.differences.values()], colour)
            for e, colour in zip(self.experiments, COLOURS, strict=False)
        ]
        for row, (cells, colour) in enumerate(rows):
            for column, cell in enumerate(cells[: 1 + SETTINGS_SHOWN]):
                x, room = (TABLE.x + 120 + 98 * column, 92) if column else (TABLE.x + 8, 204)
                painter.text(cell, x, TABLE.y + 6 + 12.5 * row, colour, room=room)

    def _draw_bands(self, painter: Painter) -> None:
        along, _, lowest, highest = np.concatenate(self._bands, axis=1)
        end, low, high = max(along.max(), 1), lowest.min(), max(highest.max(), lowest.min() + 1)
        axes = Axes(painter, FRect(PLOT.x + 40, PLOT.y + 22, PLOT.w - 60, PLOT.h - 42), end, low, high)
        axes.grid({tick: compact(tick) for tick in round_ticks(low, high, 6)})
        axes.mark({tick: compact(tick) for tick in round_ticks(0, end, 8)})
        for band, colour in zip(self._bands, COLOURS, strict=False):
            axes.band(band.along, band.lowest, band.highest, colour)
        for band, colour in zip(self._bands, COLOURS, strict=False):
            axes.line((band.along, band.mean), colour)
