"""A sweep's runs as tasks on a Ray cluster. Folders travel as zip files, so no disk is shared."""

from __future__ import annotations

import io
import logging
import os
import shutil
import socket
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import arcade_dqn
from arcade_dqn.config.machine import CORES_VARIABLE
from arcade_dqn.envs.catalog import rom_of
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.launch.origins import FINDERS
from arcade_dqn.launch.request import Request
from arcade_dqn.store.added_games import module_of
from arcade_dqn.store.files import PARTIAL
from arcade_dqn.store.run_folder import RunFolder

CONNECT_SECONDS = 5


def _pack(path: Path) -> bytes:
    """A file or a folder, under its own name."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for each in [path, *path.rglob("*")]:
            archive.write(each, each.relative_to(path.parent))
    return packed.getvalue()


def _unpack(packed: bytes, folder: Path) -> Path:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(folder)
        return folder / archive.namelist()[0]


def _train_on_a_node(values: dict[str, Any], luggage: dict[str, bytes], cores: int) -> tuple[bytes, str]:
    """The run's folder, if it came to have one, and what went wrong, if anything did."""
    os.environ[CORES_VARIABLE] = str(cores)
    with tempfile.TemporaryDirectory(prefix="arcade-dqn-") as scratch:
        places: dict[str, Any] = {
            name: _unpack(packed, Path(scratch, name)) for name, packed in luggage.items()
        }
        run = RunFolder(places.get("resume") or places.setdefault("out", Path(scratch, "run")))
        failure = ""
        try:
            arcade_dqn.train(**values | places)
        except Exception as error:
            failure = explain(error)
        if not run.exists():
            return b"", failure
        run.write_settings(run.settings().model_copy(update={name: values[name] for name in FINDERS}))
        return _pack(run.path), failure


def _bring_home(packed: bytes, run: RunFolder) -> None:
    """An earlier state of the run is removed only once the new one is in its place."""
    landing = run.path.with_name(f".{run.name}{PARTIAL}")
    shutil.rmtree(landing, ignore_errors=True)
    arrived = _unpack(packed, landing / "new")
    if run.path.exists():
        run.path.rename(landing / "old")
    arrived.rename(run.path)
    shutil.rmtree(landing)


@contextmanager
def _connected(address: str, modules: list[ModuleType]) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise ArcadeError("--ray needs Ray: pip install ray, in the version that the cluster runs.") from None
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes
            place = urlsplit(address if "//" in address else f"//{address}")
            if not (place.hostname and place.port):
                raise ValueError("it should read HOST:PORT, ray://HOST:PORT or auto")
            socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
        # The code travels too, so the nodes need only its dependencies.
        code = {"py_modules": [arcade_dqn, *modules]}
        ray.init(address, runtime_env=code, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise ArcadeError(f"Can't use the Ray cluster at {address}: {cause.rstrip('.')}.") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def train_on_cluster(requests: Sequence[Request], jobs: int, address: str) -> Iterator[tuple[str, str]]:
    """Yields each run's name and failure, if any, as it ends."""
    added = {env: module for env in {r.settings.env for r in requests} if (module := module_of(env))}
    own = {module.name.partition(".")[0] for module in added.values() if module.folder}
    with _connected(address, [sys.modules[name] for name in own if name in sys.modules]) as ray:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        if any(r.settings.device == "cuda" for r in requests) and not any("GPU" in node for node in nodes):
            raise ArcadeError(f"The Ray cluster at {address} has no GPU. Leave out --device cuda.")
        most_cores = max(1, *(int(node.get("CPU", 0)) for node in nodes))
        task = ray.remote(max_calls=1, max_retries=1)(_train_on_a_node)

        def send(request: Request) -> Any:
            settings, run, resumed = request
            places = {name: Path(path) for name in FINDERS if (path := getattr(settings, name))}
            places = {"resume": run.path} if run and resumed else places
            luggage = {name: _pack(path) for name, path in places.items()}
            cores = min(2 if rom_of(settings.env) else 1, most_cores)
            needs = {"num_cpus": cores, "num_gpus": int(settings.device == "cuda")}
            values = settings.model_dump()
            if settings.env in added:
                values["env"] = f"{added[settings.env].name}:{settings.env}"
            return task.options(**needs).remote(values, luggage, cores)

        waiting = list(requests)
        going: dict[Any, Any] = {}
        while waiting or going:
            while waiting and len(going) < (jobs or len(requests)):
                request = waiting.pop(0)
                going[send(request)] = request.run
            (done,), _ = ray.wait(list(going))
            run = going.pop(done)
            try:
                packed, failure = ray.get(done)
            except ray.exceptions.RayError as error:
                packed, failure = b"", str(error).strip().splitlines()[-1]
            if packed:
                _bring_home(packed, run)
            yield run.name, failure
