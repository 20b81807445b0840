"""Where the bundled files, the user's files and the program itself are."""

import os
import sys
from pathlib import Path

from platformdirs import PlatformDirs

FROZEN = getattr(sys, "frozen", False)
APP_ID = "io.github.arcade_dqn.ArcadeDQN"
WORKER_COMMAND = "emulator-worker"  # hidden: a trainer starts it
GAMES_VARIABLE = "ARCADE_DQN_GAMES"  # a run on a cluster gets a list of added games of its own
_USER = PlatformDirs("arcade-dqn", appauthor=False)


def bundled(folder: str) -> Path:
    """`assets` or `models`: inside the package in a wheel or frozen app, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def runs_dir() -> Path:
    return _USER.user_data_path / "runs"


def imported_models_dir() -> Path:
    return _USER.user_data_path / "models"


def clips_dir() -> Path:
    return _USER.user_videos_path / "Arcade DQN"


def preferences_file() -> Path:
    return _USER.user_config_path / "settings.json"


def records_file() -> Path:
    return _USER.user_data_path / "records.json"


def added_games_file() -> Path:
    return Path(os.environ.get(GAMES_VARIABLE) or _USER.user_data_path / "games.json")


def named_code_file() -> Path:
    return added_games_file().with_name("code.json")


def pictures_dir() -> Path:
    return _USER.user_pictures_path / "Arcade DQN"


def exports_dir() -> Path:
    return _USER.user_documents_path / "Arcade DQN"


def log_dir() -> Path:
    return _USER.user_log_path


def own_command() -> list[str]:
    """The command line that starts this program again."""
    # -P keeps files in the current folder, say a student's random.py, from shadowing libraries.
    return [sys.executable] if FROZEN else [sys.executable, "-P", "-m", "arcade_dqn"]


def system_environment() -> dict[str, str]:
    """For starting the system's own programs, which must not load a frozen app's libraries."""
    original = {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")} if FROZEN else {}
    return os.environ | original
