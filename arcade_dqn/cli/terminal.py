"""Tables and progress, as a terminal shows them."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from arcade_dqn.errors import say

LINE_SECONDS = 10


def print_table(
    rows: Sequence[Sequence[str]], heading: tuple[str, ...] = (), words: Collection[str] = ("",)
) -> None:
    """The columns that aren't `words` are figures."""
    from rich.console import Console
    from rich.table import Column, Table

    names = heading or [""] * len(rows[0])
    columns = (Column(name, justify="left" if name in words else "right") for name in names)
    table = Table(*columns, box=None, pad_edge=False, show_header=bool(heading))
    for row in rows:
        table.add_row(*row)
    console = Console(width=10_000, markup=False, emoji=False, highlight=False)  # so that no name is cut
    with console.capture() as captured:
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n")


@contextmanager
def counting(things: str) -> Iterator[Callable[[int, int], None]]:
    """One line that changes on a terminal, and a line every ten seconds elsewhere."""
    due, is_open = time.monotonic() + LINE_SECONDS, False

    def show(done: int, total: int) -> None:
        nonlocal due, is_open
        if is_open := sys.stderr.isatty():
            print(f"\r{done} of {total} {things} played", end="", file=sys.stderr, flush=True)
        elif time.monotonic() >= due:
            due = time.monotonic() + LINE_SECONDS
            say(f"{done} of {total} {things} played")

    try:
        yield show
    finally:
        if is_open:
            say("")
