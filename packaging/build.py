"""Builds the one-folder app, and from it a .deb and a tarball, into dist/.

Run it with any Python, on the oldest system that the packages should run on. It makes its own
environment in build/, with the Python of .python-version and the CPU build of torch.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
PYTHON = BUILD / "venv/bin/python"
APP = BUILD / "arcade-dqn"
INSTALLED = Path("opt/arcade-dqn")

UNUSED = ["tkinter", "IPython", "tensorboard", "torch.utils.tensorboard", "pip", "ray"]
# The system's own must be used: a bundled libstdc++ or X library breaks newer graphics drivers.
LEFT_TO_THE_SYSTEM = ["libstdc++.so*", "libgcc_s.so*", "libX*.so*", "libxcb.so*"]
DEPENDS = "libstdc++6, libx11-6, libxext6, libxcursor1, libxi6, libxrandr2, libxfixes3, libxss1"
WEIGHT = [
    "torch/include",
    "torch/test",
    "torch/share",
    "torch/lib/*test*",
    "torch/bin/*test*",
    "torch/bin/protoc*",
]
# Not numpy's or PyAV's libraries: their wheels were patched after linking, and stripping can break those.
STRIPPED = ["torch/lib/libtorch_*.so", "libpython*", "python3*/lib-dynload/*.so"]
STRIPPED += [f"{package}/**/*.so" for package in ("matplotlib", "kiwisolver", "fontTools", "contourpy")]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


def make_environment() -> None:
    sys.path.insert(0, str(ROOT))
    import run as setting_up

    setting_up.make_environment(setting_up.find_python(), BUILD / "venv")
    if not setting_up.install_torch(str(PYTHON), setting_up.torch_index("linux", has_card=False)):
        sys.exit("PyTorch's own index doesn't answer, and PyPI's build would add gigabytes of CUDA.")
    run(PYTHON, "-m", "pip", "install", ".[bundle]")
    os.execv(PYTHON, [str(PYTHON), __file__])


def freeze() -> None:
    # ale-py has no hook of its own. Gymnasium and matplotlib import by name what they need.
    flags = ["--collect-all=ale_py", "--copy-metadata=ale-py", "--collect-all=arcade_dqn"]
    flags += ["--collect-submodules=gymnasium.envs", "--collect-data=gymnasium"]
    flags += [f"--hidden-import=matplotlib.backends.backend_{kind}" for kind in ("agg", "svg", "pdf")]
    flags += [f"--exclude-module={module}" for module in UNUSED]
    places = [f"--distpath={BUILD}", f"--workpath={BUILD / 'work'}", f"--specpath={BUILD}"]
    run(
        PYTHON,
        "-P",
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--name=arcade-dqn",
        *places,
        *flags,
        ROOT / "packaging/entry.py",
    )
    for pattern in LEFT_TO_THE_SYSTEM + WEIGHT:
        for path in (APP / "_internal").glob(pattern):
            # Libraries that a wheel brings have a hash in their names, and only that wheel uses them.
            if path.is_dir():
                shutil.rmtree(path)
            elif "-" not in path.name or pattern in WEIGHT:
                path.unlink()
    for link in (APP / "_internal").iterdir():
        if not link.exists():
            link.unlink()
    run(
        "strip",
        "--strip-unneeded",
        *(path for pattern in STRIPPED for path in (APP / "_internal").glob(pattern)),
    )
    for name in ("LICENSE", "README.md"):
        shutil.copy(ROOT / name, APP)
    shutil.copytree(ROOT / "docs", APP / "docs")


def make_deb(version: str) -> Path:
    from arcade_dqn.cli.launcher import desktop_entry
    from arcade_dqn.paths import APP_ID

    tree = BUILD / "deb"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(APP, tree / INSTALLED, symlinks=True, copy_function=os.link)
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    kilobytes = sum(path.lstat().st_size for path in APP.rglob("*")) // 1024
    control = f"""\
Package: arcade-dqn
Version: {version}
Architecture: {architecture}
Maintainer: The Arcade DQN authors
Installed-Size: {kilobytes}
Depends: libc6 (>= {platform.libc_ver()[1]}), {DEPENDS}
Section: games
Priority: optional
Description: watch, play against and train a Deep Q-Network
 Trains an agent on Atari Pong in minutes, then hands you the paddle.
"""
    files = {
        "DEBIAN/control": control.encode(),
        f"usr/share/applications/{APP_ID}.desktop": desktop_entry(
            [f"/{INSTALLED}/arcade-dqn"], APP_ID
        ).encode(),
        f"usr/share/icons/hicolor/256x256/apps/{APP_ID}.png": (ROOT / "assets/icon.png").read_bytes(),
        f"usr/share/icons/hicolor/scalable/apps/{APP_ID}.svg": (ROOT / "assets/icon.svg").read_bytes(),
        "usr/share/doc/arcade-dqn/copyright": (ROOT / "LICENSE").read_bytes(),
    }
    for name, content in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(content)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/arcade-dqn").symlink_to(f"/{INSTALLED}/arcade-dqn")
    deb = DIST / f"arcade-dqn_{version}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Znone", "--build", tree, deb)
    # dpkg-deb can't ask xz for its filter for machine code, which makes it smaller at no cost in time.
    run("ar", "x", f"--output={BUILD}", deb, "data.tar")
    run("xz", "--force", "--threads=0", "--x86", "--lzma2=preset=3,dict=32MiB", BUILD / "data.tar")
    run("ar", "d", deb, "data.tar")
    run("ar", "q", deb, BUILD / "data.tar.xz")
    return deb


def main() -> None:
    os.umask(0o022)
    if Path(sys.prefix) != BUILD / "venv":
        make_environment()
    from arcade_dqn import __version__

    freeze()
    DIST.mkdir(exist_ok=True)
    tarball = DIST / f"arcade-dqn-{__version__}-linux-{platform.machine()}.tar.gz"
    run("tar", "--owner=0", "--group=0", "-I", "gzip -1", "-cf", tarball, "-C", BUILD, APP.name)
    for package in (make_deb(__version__), tarball):
        print(f"{package.relative_to(ROOT)}: {package.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
