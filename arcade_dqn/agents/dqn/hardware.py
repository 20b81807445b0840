"""Choosing the device, the precision and the threads."""

import ctypes
import os
import platform
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from arcade_dqn import nvidia
from arcade_dqn.errors import ArcadeError, say
from arcade_dqn.machine import free_memory, one_numpy_thread
from arcade_dqn.settings.run import Hardware

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h


class Processor(NamedTuple):
    device: torch.device
    bfloat16: bool = False

    def __str__(self) -> str:
        return f"{self.device.type} in {'bfloat16' if self.bfloat16 else 'float32'}"

    def run(self, network: nn.Module, inputs: tuple) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            return network(*inputs)

    def round_weights(self, network: nn.Module) -> None:
        """Rounds, once and for all, the weights that autocast would round again for every batch."""
        for layer in network.modules():
            if self.bfloat16 and isinstance(layer, nn.Conv2d | nn.Linear):
                layer.bfloat16()

    def random_state(self) -> dict[str, np.ndarray]:
        return {
            self.device.type: (torch.cuda if self.device.type == "cuda" else torch).get_rng_state().numpy()
        }

    def restore_random_state(self, state: dict[str, np.ndarray]) -> None:
        if (kind := self.device.type) in state:  # a run that moves to another kind goes on from its seed
            (torch.cuda if kind == "cuda" else torch).set_rng_state(torch.tensor(state[kind]))


def cpu_name() -> str:
    name = torch.cpu.get_capabilities().get("cpu_name", "unknown")
    return f"{name} with {torch.backends.cpu.get_cpu_capability()}"


def gpu_problem() -> str:
    """Why PyTorch can't compute on a GPU, and the cure. Empty if it can."""
    with warnings.catch_warnings(action="ignore"):
        try:
            if torch.cuda.is_available():  # which only counts cards, so one kernel is tried too
                (torch.ones(1, device="cuda") + 1).item()
                return ""
            failure = "PyTorch can't reach it; restart the machine, and check CUDA_VISIBLE_DEVICES"
        except RuntimeError as error:
            failure = str(error).splitlines()[0]
    if not (cards := nvidia.cards()):
        return "No NVIDIA GPU was found."
    if not (cards[0].problem or torch.version.cuda):
        return f"This PyTorch is the CPU build. For the {cards[0].name}, see docs/gpu.md."
    return cards[0].problem or f"The {cards[0].name} doesn't work: {failure}."


def choose_processor(asked: Hardware) -> Processor:
    problem = "not asked for" if asked.device == "cpu" else gpu_problem()
    if problem and asked.device == "cuda":
        raise ArcadeError(f"Can't train on cuda. {problem} Use --device cpu.")
    if problem and asked.device == "auto" and nvidia.cards():
        say(f"It trains on the CPU. {problem}")
    # bfloat16 is several times slower where the hardware only emulates it. A GPU is quick enough without.
    is_quicker = (
        bool(problem)
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.cpu.get_capabilities().get("avx512_bf16", False)
        and "AVX2" not in os.environ.get("ONEDNN_MAX_CPU_ISA", "")
    )
    bfloat16 = is_quicker if asked.precision == "auto" else asked.precision == "bfloat16"
    return Processor(torch.device("cpu" if problem else "cuda"), bfloat16)


def check_memory(replay_bytes: int, device: torch.device) -> None:
    free = torch.cuda.mem_get_info()[0] if device.type == "cuda" else free_memory()
    if replay_bytes > 0.9 * free:
        raise ArcadeError(
            f"The replay needs {replay_bytes / 1e9:,.1f} GB of {device.type} memory, but "
            f"{free / 1e9:,.1f} GB is free. Lower replay_size."
        )


def upload(tensor: Tensor, array: np.ndarray) -> None:
    """Copies without waiting for a GPU's queue. CUDA takes its own copy of unpinned memory at once."""
    tensor.copy_(torch.from_numpy(array), non_blocking=True)


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    if (before := torch.get_num_threads()) != count:
        torch.set_num_threads(count)
    try:
        yield
    finally:
        if before != count:
            torch.set_num_threads(before)


@contextmanager
def learning_on(device: torch.device, threads: int, seed: int) -> Iterator[None]:
    """Sets torch up for small, quick updates, and leaves a notebook's torch as it was."""
    # Or glibc hands freed blocks back, and each update pays for fresh pages.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 2**26)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 2**29)
    gpus = [torch.cuda.current_device()] if device.type == "cuda" else []
    np.finfo(np.float32), np.finfo(np.float64)  # or older numpy warns of the next line
    torch.set_flush_denormal(True)  # unused weights decay into numbers that CPUs are very slow with
    try:
        with torch.random.fork_rng(gpus), torch.enable_grad(), torch_threads(threads), one_numpy_thread():
            torch.default_generator.manual_seed(seed)
            if gpus:
                torch.cuda.manual_seed(seed)
            yield
    finally:
        torch.set_flush_denormal(False)
