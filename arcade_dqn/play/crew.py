"""A worker for each core, for jobs that are long and need nothing of each other."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from typing import Any

from arcade_dqn.agents import own_networks
from arcade_dqn.envs.workers import Worker
from arcade_dqn.machine import lower_priority


@contextmanager
def crew(
    kind: type, count: int, politely: bool = False
) -> Iterator[Callable[[Iterable[Any]], Iterator[Any]]]:
    """Yields a `map` of `kind(networks).play` over orders. `politely` leaves the cores to a window first."""
    with ExitStack() as stack:
        free, threads = SimpleQueue[Worker](), ThreadPoolExecutor(max(count, 1))
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(count):
            free.put(worker := Worker(kind, own_networks.offered))
            stack.callback(worker.close)
            if politely:
                lower_priority(worker.pid)

        def play(order: Any) -> Any:
            worker = free.get()
            try:
                worker.send("play", order)
                return worker.receive()
            finally:
                free.put(worker)

        yield lambda orders: threads.map(play, orders)
