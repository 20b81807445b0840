"""Recording in the window. Frames are encoded on another thread, so the game doesn't wait."""

import queue
import threading
import time

import numpy as np

from arcade_dqn import paths
from arcade_dqn.errors import explain
from arcade_dqn.files import unused_path
from arcade_dqn.play.match import Match

MOST_FRAMES_WAITING = 240


class ClipRecorder:
    def __init__(self, match: Match, first_screen: np.ndarray) -> None:
        """The screens may hold several of the match's size, side by side."""
        self.path = unused_path(
            paths.clips_dir(), f"{match.game.name}-{time.strftime('%Y%m%d-%H%M%S')}", ".mp4"
        )
        self.problem: str | None = None
        self._frames = queue.Queue[tuple[np.ndarray, np.ndarray | None] | None](MOST_FRAMES_WAITING)
        aspect = match.env.aspect * first_screen.shape[1] / match.now.screen.shape[1]
        self._format = match.env.frames_a_second, aspect, match.env.sound() is not None
        self._thread = threading.Thread(target=self._encode)
        self._thread.start()
        self.add(first_screen, None)

    def _encode(self) -> None:
        frames = iter(self._frames.get, None)
        try:
            from arcade_dqn.play.video import open_video

            with open_video(self.path, *self._format) as clip:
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
