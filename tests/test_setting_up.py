"""run.py, with stand-ins for pip and for the driver's nvidia-smi."""

import os
import sys

import pytest

import run
from arcade_dqn import nvidia


@pytest.fixture
def setting_up(tmp_path, monkeypatch):
    """Makes real environments. Returns what a set-up would have installed."""
    installs, call = [], run.call

    def install_torch(python, index):
        installs.append(index.rpartition("/")[2])
        return False  # the index doesn't answer

    def set_up(extras=""):
        installs.clear()
        run.set_up(extras)
        return installs

    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(run, "VERSION", "{}.{}".format(*sys.version_info))
    monkeypatch.setattr(run, "VENV", tmp_path / "venv")
    monkeypatch.setattr(run, "install_torch", install_torch)
    monkeypatch.setattr(run, "call", lambda *words: installs.append(words[-1]))
    monkeypatch.setattr(
        run, "make_environment", lambda py, venv: call(py, "-m", "venv", "--clear", "--without-pip", venv)
    )
    return set_up


def test_it_sets_up_once_and_again_for_another_card_python_or_folder(setting_up, nvidia_smi, monkeypatch):
    nvidia_smi("GPU-a, 8.6, 550.54, RTX 3060")
    assert setting_up() == ["cpu", "."] and setting_up() == []
    assert setting_up("[dev]") == [".[dev]"] and setting_up() == []
    nvidia_smi("GPU-a, 8.6, 580.65.06, RTX 3060")
    (run.VENV / "left").touch()
    assert setting_up() == ["."] and not (run.VENV / "left").exists()
    os.unlink(run.python_in(run.VENV))  # noqa: PTH108
    assert setting_up() == ["."]
    monkeypatch.setattr(run, "VENV", run.VENV.rename(run.VENV.with_name("moved")))
    monkeypatch.setattr(run, "ROOT", run.VENV.parent)
    (run.ROOT / "pyproject.toml").touch()
    assert setting_up() == ["."]


def test_uv_fetches_a_python_only_if_none_is_installed(tmp_path, monkeypatch):
    uv = tmp_path / "uv"
    uv.write_text(
        f'#!/bin/sh\n[ "$2" = install ] && : > {uv}.done\n[ -e {uv}.done ] && echo /fetched/python\n'
    )
    uv.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(run, "VERSION", "{}.{}".format(*sys.version_info))
    assert run.find_python() == sys.executable and not uv.with_suffix(".done").exists()
    monkeypatch.setattr(run, "VERSION", "3.99")
    monkeypatch.setattr(sys, "stderr", sys.__stderr__)
    assert run.find_python() == "/fetched/python"


def test_only_a_usable_card_gets_cuda(nvidia_smi):
    nvidia_smi("GPU-a, 6.1, 580.1, GTX 1060", "GPU-b, 8.6, 550.54, RTX 3060", "GPU-c, 7.5, 590.2, Tesla T4")
    old, behind, good = (card.problem for card in nvidia.cards())
    assert "capability 6.1" in old and "to 580" in behind and not good
    assert run.torch_index("linux", False).endswith("cpu") and run.torch_index("win32", True).endswith(
        "cu130"
    )
    assert not any(run.torch_index(*case) for case in (("linux", True), ("win32", False), ("darwin", False)))
