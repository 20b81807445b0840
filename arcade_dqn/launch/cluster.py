"""A sweep's runs as tasks on a Ray cluster. Folders travel as zip files, so no disk is shared."""

import io
import logging
import os
import shutil
import socket
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from arcade_dqn import own_code
from arcade_dqn.envs import modules
from arcade_dqn.envs.modules import GameModule
from arcade_dqn.envs.registry import game_of
from arcade_dqn.errors import ArcadeError, say
from arcade_dqn.files import PARTIAL
from arcade_dqn.launch.cores import may_use_a_gpu
from arcade_dqn.launch.job import TrainingJob
from arcade_dqn.launch.origins import FINDERS
from arcade_dqn.launch.request import Request, in_use
from arcade_dqn.machine import CORES_VARIABLE
from arcade_dqn.paths import GAMES_VARIABLE
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.settings.resolve import as_layer, resolve
from arcade_dqn.settings.run import OWN_CODE
from arcade_dqn.training.stopping import OWNER_VARIABLE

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


class _NodeRun:
    """One run on a node. `stop` is called while `train` goes on."""

    stopping = False

    def stop(self) -> None:
        self.stopping = True

    def train(
        self, values: dict[str, Any], luggage: dict[str, bytes], module: GameModule | None, cores: int
    ) -> tuple[bytes, str]:
        """The run's folder, if it came to have one, and what went wrong, if anything did."""
        with tempfile.TemporaryDirectory(prefix="arcade-dqn-") as scratch:
            places: dict[str, Any] = {
                name: _unpack(packed, Path(scratch, name)) for name, packed in luggage.items()
            }
            run = RunFolder(places.pop("resume", Path(scratch, "run")))
            os.environ[GAMES_VARIABLE] = str(Path(scratch, "games.json"))
            if module:
                modules.note(module.model_copy(update={"folder": ""}))
            for name in places.keys() & OWN_CODE:  # the user gave it at home
                places[name] = own_code.give(
                    f"{places[name]}:{values[name].rpartition(':')[2]}", name, noted=True
                )
            variables = {CORES_VARIABLE: str(cores), OWNER_VARIABLE: str(os.getpid())}
            job = TrainingJob(resolve(as_layer(values | places)), run, run.exists(), variables)
            while job.running:
                job.stopping = self.stopping
                job.poll()
                time.sleep(0.1)
            if not run.exists():
                return b"", job.outcome
            run.write_settings(values)
            return _pack(run.path), job.outcome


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
def _connected(address: str, own: list[ModuleType]) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise ArcadeError(
            "--ray needs Ray: pip install 'ray[client]', in the version that the cluster runs."
        ) from None
    try:
        if address != "auto":  # Ray itself would go on trying for many minutes
            place = urlsplit(address if "//" in address else f"//{address}")
            if not (place.hostname and place.port):
                raise ValueError("it should read HOST:PORT, ray://HOST:PORT or auto")
            socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
        # The code travels too, so the nodes need only its dependencies.
        code = {"py_modules": [sys.modules["arcade_dqn"], *own]}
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
    games = {request.settings.game: game_of(request.settings.game) for request in requests}
    added = [game.module for game in games.values() if game.module and game.module.folder]
    with _connected(address, [*{sys.modules[module.name.partition(".")[0]] for module in added}]) as ray:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        has_gpu = any("GPU" in node for node in nodes)
        if not has_gpu and any(request.settings.hardware.device == "cuda" for request in requests):
            raise ArcadeError(f"The Ray cluster at {address} has no GPU. Leave out --device cuda.")
        most_cores = max(1, *(int(node.get("CPU", 0)) for node in nodes))
        going: dict[Any, tuple[Any, Any]] = {}  # by its result to come: the run's actor and its folder

        def send(request: Request) -> None:
            settings, run, resumed = request
            game, values = games[settings.game], in_use(settings)
            luggage = {name: _pack(Path(values[name])) for name in FINDERS if values.get(name)}
            files = {name: values[name].rpartition(":")[0] for name in OWN_CODE if values.get(name)}
            luggage |= {name: _pack(Path(file)) for name, file in files.items()}
            luggage |= {"resume": _pack(run.path)} if run and resumed else {}
            cores, gpus = min(1 + game.is_slow, most_cores), int(has_gpu and may_use_a_gpu(settings))
            actor = ray.remote(max_concurrency=2, num_cpus=cores, num_gpus=gpus)(_NodeRun).remote()
            result = actor.train.remote(values, luggage, game.module, cores)
            going[result] = actor, run

        def receive(done: Any) -> tuple[str, str]:
            try:
                packed, failure = ray.get(done)
            except ray.exceptions.RayError as error:
                packed, failure = b"", str(error).strip().splitlines()[-1]
            if packed:
                _bring_home(packed, going[done][1])
            actor, run = going.pop(done)
            ray.kill(actor)
            return run.name, failure

        waiting, most_at_once = list(requests), jobs or sum(int(node.get("CPU", 0)) for node in nodes) + 1
        try:
            while waiting or going:
                while waiting and len(going) < most_at_once:
                    send(waiting.pop(0))
                yield from map(receive, ray.wait(list(going), timeout=0.2)[0])
        finally:  # on Ctrl-C the runs that have started save and come home
            stops = {actor.stop.remote(): done for done, (actor, _) in going.items()}
            for stop in stops and ray.wait(list(stops), num_returns=len(stops), timeout=CONNECT_SECONDS)[0]:
                say("{}: {}".format(*receive(stops[stop])))
