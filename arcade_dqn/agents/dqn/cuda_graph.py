"""Replaying a function as one CUDA graph, in place of up to a few hundred small launches."""

import gc
from collections.abc import Callable

import torch

# The optimizer makes its state, and cuDNN picks its kernels, in ordinary calls before the capture.
WARM_UP_CALLS = 3


def graphed(function: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """For a function that reads and writes only tensors which outlive it. Each call runs it once."""
    return _CudaGraphed(function) if device.type == "cuda" else function


class _CudaGraphed:
    def __init__(self, function: Callable[[], None]) -> None:
        self._function = function
        self._calls = 0
        self._graph = torch.cuda.CUDAGraph()
        self._side_stream = torch.cuda.Stream()

    def __call__(self) -> None:
        self._calls += 1
        if self._calls <= WARM_UP_CALLS:
            self._side_stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._side_stream):
                self._function()
            torch.cuda.current_stream().wait_stream(self._side_stream)
            return
        if self._calls == WARM_UP_CALLS + 1:
            self._capture()
        self._graph.replay()

    def _capture(self) -> None:
        """Records the work without doing it. Freeing another graph meanwhile would abort the capture."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            with torch.cuda.graph(self._graph, stream=self._side_stream):
                self._function()
        finally:
            if was_collecting:
                gc.enable()
