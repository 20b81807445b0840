"""The desktop entry that lets a double click start the app, after freedesktop.org's specification."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from arcade_dqn.files import write_atomically
from arcade_dqn.paths import APP_ID, bundled, own_command, system_environment


def _as_value(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t").replace("\r", "\\r")


def exec_line(command: Sequence[str]) -> str:
    """Arguments are quoted, then the whole is escaped again as a value."""
    # Desktops look for the program before they turn %% into %, and it may hold no "=". A shell that
    # only passes its arguments on keeps any path out of that place.
    if re.search("[%=]", command[0]):
        command = ["/bin/sh", "-c", 'exec "$0" "$@"', *command]
    quoted = ('"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"' for word in command)
    return _as_value(" ".join(quoted)).replace("%", "%%")


def desktop_entry(command: Sequence[str], icon: str) -> str:
    return f"""\
[Desktop Entry]
Type=Application
Name=Arcade DQN
Comment=Watch, play against and train a Deep Q-Network
Exec={exec_line(command)}
Icon={_as_value(icon)}
Terminal=false
Categories=Game;ArcadeGame;
Keywords=atari;dqn;reinforcement;learning;
StartupWMClass={APP_ID}
"""


def _places() -> tuple[Path, Path, Path]:
    """The icon, the entry in the menu, and the entry on the desktop."""
    data, entry = platformdirs.user_data_path(), f"{APP_ID}.desktop"
    icon = data / "icons/hicolor/256x256/apps" / f"{APP_ID}.png"
    return icon, data / "applications" / entry, platformdirs.user_desktop_path() / entry


def install() -> list[Path]:
    icon, in_menu, on_desktop = _places()
    write_atomically(icon, (bundled("assets") / "icon.png").read_bytes())
    # Without a desktop, its folder is missing or is set to the home folder.
    has_desktop = on_desktop.parent.is_dir() and on_desktop.parent != Path.home()
    entries = [in_menu, on_desktop] if has_desktop else [in_menu]
    for entry in entries:
        write_atomically(entry, desktop_entry(own_command(), str(icon)).encode())
        entry.chmod(0o755)
    if has_desktop and shutil.which("gio"):  # GNOME starts only what is marked trusted
        subprocess.run(
            ["gio", "set", on_desktop, "metadata::trusted", "true"],
            capture_output=True,
            env=system_environment(),
        )
    return [icon, *entries]


def uninstall() -> list[Path]:
    installed = [path for path in _places() if path.is_file()]
    for path in installed:
        path.unlink()
    return installed
