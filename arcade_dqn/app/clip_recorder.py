"""Recording in the window. Frames are encoded on another thread, so the game doesn't wait."""

from __future__ import annotations

import queue
import threading
import time

import numpy as np

from arcade_dqn import paths
from arcade_dqn.errors import explain
from arcade_dqn.play.show import Show
from arcade_dqn.store.files import unused_path

MOST_FRAMES_WAITING = 240


class ClipRecorder:
    def __init__(self, show: Show) -> None:
        self.path = unused_path(paths.clips_dir(), time.strftime("clip-%Y%m%d-%H%M%S"), ".mp4")
        self.problem: str | None = None
        self._frames: queue.Queue[tuple[np.ndarray, np.ndarray | None] | None] = queue.Queue(
            MOST_FRAMES_WAITING
        )
        self._format = show.frames_a_second, show.aspect, show.sound() is not None
        self._thread = threading.Thread(target=self._encode)
        self._thread.start()
        self.add(show.now.screen, None)

    def _encode(self) -> None:
        frames = iter(self._frames.get, None)
        try:
            from arcade_dqn.play.video import open_clip

            with open_clip(self.path, *self._format) as clip:
                for frame in frames:
                    clip.add(*frame)
        except Exception as error:
            self.problem = f"The clip was not saved. {explain(error)}"
            for _ in frames:  # or the game would wait on a full queue
                pass

    def add(self, screen: np.ndarray, sound: np.ndarray | None) -> None:
        self._frames.put((screen, sound))

    def finish(self) -> str:
        """Returns what to tell the user."""
        self._frames.put(None)
        self._thread.join()
        return self.problem or f"Saved {self.path}"
