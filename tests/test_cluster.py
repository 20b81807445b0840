"""Sweeps on a real Ray cluster of one node."""

import ipaddress
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from conftest import CORRIDOR, wait_until

import arcade_dqn
from arcade_dqn.runs.library import find_runs
from arcade_dqn.runs.run_folder import RunFolder

pytestmark = pytest.mark.xdist_group("one cluster at a time")

HEAD = """
import ray, sys
context = ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=10**8)
open(sys.argv[1], "w").write(context.address_info["gcs_address"])
sys.stdin.read()
"""


LOCAL = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # this means loopback only


def keep_local(home):
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # or Ray asks the clouds' metadata servers
    return LOCAL


@pytest.fixture
def cluster(head_node, home, monkeypatch):
    address, its_home = head_node
    if (its_home / ".ray").is_dir():  # newer versions keep the cluster's token there
        shutil.copytree(its_home / ".ray", home / ".ray")
    for name, value in keep_local(home).items():
        monkeypatch.setenv(name, value)
    return address


@pytest.fixture(scope="module")
def head_node(tmp_path_factory):
    pytest.importorskip("ray")
    home = tmp_path_factory.mktemp("node")
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env, address = env | keep_local(home) | {"HOME": str(home)}, home / "address"
    with subprocess.Popen(
        [sys.executable, "-c", HEAD, address], stdin=subprocess.PIPE, cwd=home, env=env
    ) as head:
        wait_until(lambda: head.poll() is not None or (address.exists() and address.read_text()))
        listening = [
            connection.laddr.ip.removeprefix("::ffff:")
            for process in psutil.Process(head.pid).children(recursive=True)
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        ]
        assert listening and all(ipaddress.ip_address(ip).is_loopback for ip in listening), listening
        yield address.read_text(), home


def test_a_sweep_comes_home_from_a_cluster(cluster, spawn, tmp_path):
    def sweep(*flags):
        shared = ["--env", "cartpole", "--start-from", model, "--ray", cluster]
        process = spawn("sweep", "--out", tmp_path / "s", *shared, *flags, env=os.environ)
        return process.communicate()[1], process.returncode

    model = arcade_dqn.train(env="cartpole", steps=100, out=tmp_path / "first") / "best.safetensors"
    flags = ["--seeds", 1, "--vary", "replay_size", 1000]
    said, code = sweep("--steps", 500, *flags, "1e10")
    assert code == 2 and "The replay needs" in said and "1 of 2 runs failed" in said, said
    (first,) = find_runs(tmp_path / "s")
    assert first.status().state == "finished" and first.settings().start_from == str(model)
    assert len(arcade_dqn.evaluate(first.path, episodes=2).scores) == 2
    assert "0 of 1 runs to do" in sweep("--steps", 500, *flags)[0]

    early = first.metrics.read_text().splitlines()[:3]
    assert sweep("--steps", 1000, *flags)[1] == 0
    assert first.status().step >= 1000 and first.metrics.read_text().splitlines()[:3] == early
    assert sorted((tmp_path / "s").iterdir()) == [first.path]


def test_a_game_in_a_users_file_travels_to_the_cluster(cluster, spawn, tmp_path):
    (tmp_path / "corridor.py").write_text(CORRIDOR)
    flags = ["--env", "corridor:Corridor-v0", "--steps", 100, "--seeds", 1, "--ray", cluster]
    process = spawn("sweep", "--out", "s", *flags, cwd=tmp_path)
    assert "seed=1: done" in process.communicate()[1]
    assert find_runs(tmp_path / "s")[0].settings().game.env == "Corridor-v0"


def test_ctrl_c_brings_the_runs_home(cluster, spawn, tmp_path):
    def trainers():
        found = (each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"]))
        return [
            RunFolder(Path(words[-1][6:]))
            for words in found
            if words[-1:] and re.match("--out=.*arcade-dqn-.*/run$", words[-1])
        ]

    process = spawn(
        "sweep", "--out", tmp_path / "s", "--preset=cliff-q", "--minutes=9", "--seeds=1", "--ray", cluster
    )
    wait_until(lambda: any(run.status() and run.status().step for run in trainers()))
    process.send_signal(signal.SIGINT)
    assert "seed=1: stopped" in process.communicate()[1] and process.returncode == 130
    (run,) = find_runs(tmp_path / "s")
    assert run.checkpoints.load()[0]["loop"]["step"] == run.status().step > 0


def test_a_cluster_that_is_not_there_is_refused(refused, tmp_path):
    pytest.importorskip("ray")
    sweep = ["sweep", "--out", tmp_path / "s", "--preset", "cliff-q", "--ray"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "Connection refused" in refused(*sweep, f"127.0.0.1:{deaf.getsockname()[1]}")
    assert "HOST:PORT" in refused(*sweep, "cluster")
