"""Showing a folder in the desktop's file manager."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from arcade_dqn import paths
from arcade_dqn.errors import ArcadeError


def show(folder: Path) -> None:
    if sys.platform == "win32":
        return os.startfile(folder)
    command = ["open" if sys.platform == "darwin" else "xdg-open", str(folder.absolute())]
    try:
        process = subprocess.Popen(command, env=paths.system_environment(), start_new_session=True)
    except FileNotFoundError:
        raise ArcadeError(f"This desktop has no file manager to ask. The folder is {folder}") from None
    threading.Thread(target=process.wait, daemon=True).start()
