import json
import shutil
import subprocess
import sys
import types
import zipfile
from pathlib import Path

import pytest
from conftest import TINY, wait_until

from arcade_dqn.cli import launcher
from arcade_dqn.runs.run_folder import RunFolder

ROOT = Path(__file__).parent.parent
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="launchers are for Linux")


@on_linux
def test_uninstall_removes_just_the_launcher(cli, home):
    (home / "Desktop").mkdir()
    (home / "Desktop" / "mine.desktop").write_text("mine")
    assert cli("install-launcher")[0] == cli("install-launcher")[0] == 0
    entries = list(home.rglob("io.github.*.desktop"))
    assert len(entries) == 2 and all(entry.stat().st_mode & 0o100 for entry in entries)
    assert Path(entries[0].read_text().split("Icon=")[1].split("\n")[0]).read_bytes().startswith(b"\x89PNG")
    cli("uninstall-launcher")
    assert [path.name for path in home.rglob("*.*") if "gvfs" not in str(path)] == ["mine.desktop"]


@pytest.mark.skipif(not shutil.which("gio"), reason="needs GLib's gio")
@pytest.mark.parametrize("folder", ["my games", 'it\'s "$HOME" `x` \\', "100%f = %", "παιχνίδια"])
def test_the_desktop_starts_the_launcher_from_any_path(tmp_path, folder):
    program, said = tmp_path / folder / "app", tmp_path / "said"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf "%s\\n" "$0" "$@" > {said}\n')
    program.chmod(0o755)
    (tmp_path / "a.desktop").write_bytes(
        launcher.desktop_entry([str(program), "-m", folder], "icon").encode()
    )
    subprocess.run(["gio", "launch", tmp_path / "a.desktop"], check=True)
    wait_until(lambda: said.exists() and said.read_text(), seconds=20)
    assert said.read_text().splitlines() == [str(program), "-m", folder]


def test_a_wheel_runs_with_its_models_and_assets(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "import arcade_dqn, arcade_dqn.app.start as start, arcade_dqn.paths as paths\n"
        "start.window_on_menu().tick(), arcade_dqn.load_agent('champion'), arcade_dqn.load_agent('pong')\n"
        "arcade_dqn.load_agent('seaquest')\n"
        "print(paths.bundled('models').parent, paths.bundled('assets').parent)"
    )
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site", text=True)
    assert found.split() == [str(tmp_path / "site" / "arcade_dqn")] * 2


def test_the_notebook_trains_goes_on_and_offers_its_model(tmp_path, monkeypatch):
    """Colab and pip are stand-ins; all else is real."""
    downloads, installs, shown, flushes = [], [], [], []
    colab = types.SimpleNamespace(
        drive=types.SimpleNamespace(mount=lambda *_, **__: None, flush_and_unmount=lambda: flushes.append(1)),
        files=types.SimpleNamespace(
            upload=lambda: {"arcade_dqn-0.1.0-py3-none-any (1).whl": b"a wheel"}, download=downloads.append
        ),
    )
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setattr(subprocess, "check_call", installs.append)
    cell = types.SimpleNamespace(update=shown.append)
    monkeypatch.setattr("IPython.display.display", lambda thing, **_: shown.append(thing) or cell)
    monkeypatch.chdir(tmp_path)
    notebook = json.loads((ROOT / "train_on_colab.ipynb").read_text())
    settings, install, train, *rest = [
        "".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"
    ]

    names = {}
    exec(settings, names)
    names |= {"DRIVE": tmp_path, "SETTINGS": TINY | {"steps": 400}}
    exec(install, names)
    assert (
        Path(installs[0][-1]).name == "arcade_dqn-0.1.0-py3-none-any.whl"
        and Path(installs[0][-1]).read_bytes()
    )
    assert "--no-deps" in installs[0] and "ale-py>=0.12.1" in installs[1]
    assert not [
        need for need in installs[1] if need.startswith(("torch", "numpy", "opencv", "pygame", "pytest"))
    ]
    exec(train, names)
    exec(train, names)
    names["SETTINGS"]["steps"] = 800
    exec(train, names)
    for source in rest:
        exec(source, names)
    assert RunFolder(names["run"]).status().step == 800 and names["run"].is_relative_to(tmp_path)
    assert len(flushes) == 3 and {"Image", "Video"} <= {type(thing).__name__ for thing in shown}
    assert Path(downloads[0]).read_bytes() == (names["run"] / "best.safetensors").read_bytes()
