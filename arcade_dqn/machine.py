"""What this process may really use, in a container too."""

import os
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

CORES_VARIABLE = "ARCADE_DQN_CORES"  # a sweep gives each run its share by this
_CGROUP = Path("/sys/fs/cgroup")


def _cgroup_numbers(*names: str) -> list[int]:
    """The numbers in the container's limit files; empty where there is no limit."""
    files = [_CGROUP / name for name in names]
    words = [word for file in files if file.is_file() for word in file.read_text().split()]
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []


def usable_cores() -> int:
    cores = os.process_cpu_count() or 1
    if (share := os.environ.get(CORES_VARIABLE, "")).isdecimal():
        cores = max(1, min(cores, int(share)))
    quota = _cgroup_numbers("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return max(1, min(cores, round(quota[0] / quota[1]))) if quota else cores


def free_memory() -> int:
    limits = _cgroup_numbers("memory.max", "memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().available, *limits])


def is_alive(pid: int, born_by: float) -> bool:
    """`born_by` tells the process from a later one with the same number."""
    try:
        process = psutil.Process(pid)
        return process.create_time() <= born_by + 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def lower_priority(pid: int) -> None:
    with suppress(psutil.Error):
        psutil.Process(pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def one_numpy_thread() -> AbstractContextManager:
    """Our matrices are tiny, and numpy's idle threads would spin on the cores that torch needs."""
    has_several = any(library.num_threads != 1 for library in _blas().lib_controllers)
    return _blas().limit(limits=1) if has_several else nullcontext()
