"""Tables for a spreadsheet, and a model to hand in."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import atomic_file, write_atomically
from arcade_dqn.runs import metrics
from arcade_dqn.runs.curves import STATUS_FIELD, Measure
from arcade_dqn.runs.metrics import Episode
from arcade_dqn.runs.model_file import read_card
from arcade_dqn.runs.run_folder import RunFolder

Cell = str | float | None
MEASURES: tuple[Measure, ...] = ("loss", "q", "return", "eval")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise ArcadeError(f"Can't write a table as '{path.name}'. End its name in .csv.")


def _stays_text(text: str) -> str:
    """A spreadsheet would take `=1+1` for a formula, `007` for a number and `3-4` for a date."""
    is_risky = text.lstrip()[:1] in tuple("=+-@") or text[:1] in ("\t", "\r")
    is_figure = text[:1].isdigit() and not any(letter.isalpha() for letter in text.lower().replace("e", ""))
    return f"'{text}" if is_risky or is_figure or text.lower() in ("true", "false") else text


def write_table(path: Path, rows: Iterable[Sequence[Cell]], has_names: bool = True) -> None:
    """Without a byte order mark, Excel misreads names that are not plain English."""
    check_table_name(path)
    with atomic_file(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig" if has_names else "ascii", "replace", newline="")
        writer = csv.writer(text, lineterminator="\r\n" if has_names else "\n")
        writer.writerows(
            [_stays_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )
        text.detach()


def export_episodes(run: RunFolder, path: Path) -> None:
    write_table(path, _episode_rows(run), has_names=False)


def _episode_rows(run: RunFolder) -> Iterator[list[Cell]]:
    """Beside each episode stands the latest figure of each measure by then."""
    latest: dict[str, Cell] = dict.fromkeys(MEASURES)
    yield [*Episode.model_fields, *MEASURES]
    for line in metrics.read(run.metrics):
        if isinstance(line, Episode):
            yield [*vars(line).values(), *latest.values()]
            continue
        for measure in MEASURES:
            figure = getattr(line, STATUS_FIELD[measure])
            if figure is not None and (figure or measure != "loss"):  # no update yet is no loss
                latest[measure] = figure


def export_model(model: Path, path: Path) -> None:
    read_card(model)
    if path.exists() and path.read_bytes() != model.read_bytes():
        raise ArcadeError(f"{path} is another model. Choose a new name, or remove it first.")
    write_atomically(path, model.read_bytes())
