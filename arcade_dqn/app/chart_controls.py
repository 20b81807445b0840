"""The row under a chart: what it shows, against what, how smoothly, and saving it."""

import time
from collections.abc import Callable, Sequence

from pygame import FRect

from arcade_dqn import paths
from arcade_dqn.app.widgets import Button, Choice, Widget
from arcade_dqn.app.window import Window
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.files import unused_path
from arcade_dqn.runs.curves import TITLES, Axis, Curves, Measure
from arcade_dqn.runs.run_folder import RunFolder

SAVE_WIDTH = 40


class ChartControls:
    def __init__(
        self, window: Window, box: FRect, runs: Sequence[RunFolder], axis: Axis, changed: Callable[[], object]
    ) -> None:
        self._window, self._runs, width = window, runs, (box.w - SAVE_WIDTH) // 3
        boxes = [FRect(box.x + n * width, box.y, width - 4, box.h) for n in range(3)]
        axes: dict[Axis, str] = {"seconds": "by time", "steps": "by steps", "episodes": "by games"}
        means = {0: "usual smoothing", 1: "no smoothing"} | {n: f"mean of {n}" for n in (5, 20, 100, 1000)}
        self.measure = Choice("", boxes[0], dict(TITLES), changed)
        self.axis, self.smoothing = Choice("", boxes[1], axes, changed), Choice("", boxes[2], means, changed)
        self.axis.value = axis
        save = Button("Save", self._save, FRect(box.right - SAVE_WIDTH, box.y, SAVE_WIDTH, box.h))
        self.widgets: list[Widget] = [self.measure, self.axis, self.smoothing, save]

    @property
    def view(self) -> tuple[Axis, Measure, int]:
        return self.axis.value, self.measure.value, self.smoothing.value

    def _save(self) -> None:
        name = self._runs[0].name if len(self._runs) == 1 else time.strftime("compare-%Y%m%d-%H%M%S")
        view = self.view

        def save() -> None:
            from arcade_dqn.runs.figure import save_figure

            path = unused_path(paths.pictures_dir(), f"{name}-{view[1]}", ".png")
            try:
                save_figure([*map(Curves.of, self._runs)], path, *view)
                self._window.say(f"Saved {path}")
            except (ArcadeError, OSError) as error:
                self._window.say(explain(error))

        self._window.background.submit(save)
