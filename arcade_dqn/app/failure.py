"""A launcher has no terminal, so a failure needs a dialog and a log."""

import subprocess
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from arcade_dqn import __version__, paths
from arcade_dqn.errors import ArcadeError, explain

TITLE = "Arcade DQN has stopped"


@contextmanager
def reported_without_terminal() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = explain(error)
        with suppress(OSError):
            paths.log_dir().mkdir(parents=True, exist_ok=True)
            log = paths.log_dir() / "failure.log"
            log.write_text(
                f"{time.ctime()}, version {__version__}\n{traceback.format_exc()}", encoding="utf-8"
            )
            message += f"\nThe details are in {log}"
        if not (sys.stderr and sys.stderr.isatty()):
            _show_dialog(message)
        raise ArcadeError(message) from None


def _show_dialog(message: str) -> None:
    try:
        import pygame

        pygame.display.message_box(TITLE, message, message_type="error")
    except Exception:  # pygame may be the very thing that is broken
        with suppress(OSError):
            command = ["zenity", "--error", "--no-markup", f"--title={TITLE}", f"--text={message}"]
            subprocess.run(command, capture_output=True, env=paths.system_environment())
