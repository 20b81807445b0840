"""Showing a run as it goes: a bar on a terminal, plain lines in a log, a plot in a notebook."""

import io
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import cast

from arcade_dqn.errors import say
from arcade_dqn.runs.curves import Curves
from arcade_dqn.runs.metrics import Line, Listener, Status
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import describe

LINE_SECONDS = 10


def progress_display(run: RunFolder, live_plot: bool) -> AbstractContextManager[Listener]:
    return _bar() if sys.stderr.isatty() else _lines(run if live_plot else None)


@contextmanager
def _bar() -> Iterator[Listener]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (BarColumn(12), TextColumn("{task.description}"))
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as bar:
        task = bar.add_task("", total=1)

        def show(lines: list[Line]) -> None:
            status = cast(Status, lines[-1])
            with suppress(OSError):  # a closed terminal must not keep the run from saving
                bar.update(task, completed=status.progress, description=describe(status), refresh=True)

        yield show


@contextmanager
def _lines(plotted: RunFolder | None) -> Iterator[Listener]:
    due = 0.0
    cell = None  # and so it stays outside a notebook
    if plotted and "IPython" in sys.modules:
        from IPython.display import Image, display

        from arcade_dqn.runs.figure import draw_figure

        cell = display("", display_id=True)

    def show(lines: list[Line]) -> None:
        nonlocal due
        status = cast(Status, lines[-1])
        if status.seconds < due and status.state == "running":
            return
        due = status.seconds + LINE_SECONDS
        say(f"step {status.step:,}  {describe(status)}")
        if plotted and cell:
            picture = io.BytesIO()
            draw_figure([Curves.of(plotted)]).savefig(picture, format="png", dpi=80)
            cell.update(Image(picture.getvalue()))

    yield show
