"""The window: a stack of scenes, and the loop that gives the top one input, time and paint."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import pygame
from pygame import FRect

from arcade_dqn import paths
from arcade_dqn.app import font, theme
from arcade_dqn.app.inputs import Inputs, Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.sound import Speaker
from arcade_dqn.app.user_files import Preferences, Records
from arcade_dqn.envs.live import FRAMES_A_SECOND
from arcade_dqn.errors import ArcadeError, explain
from arcade_dqn.files import UserFile
from arcade_dqn.launch.job import TrainingJob

FRAME_SECONDS = 1 / FRAMES_A_SECOND
MOST_FRAMES_CAUGHT_UP = 4


class Stacked(Protocol):
    """What the window needs of a scene."""

    takes_text: bool

    def press(self, press: Press) -> None: ...
    def update(self) -> None: ...
    def draw(self, painter: Painter) -> None: ...
    def come_back(self) -> None: ...
    def leave(self) -> None: ...


def _open_display() -> None:
    for hint in ("SDL_VIDEO_X11_WMCLASS", "SDL_VIDEO_WAYLAND_WMCLASS"):  # the dock finds the icon by it
        os.environ[hint] = paths.APP_ID
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    no_display = ArcadeError(
        "There is no display for the window. To train without one: arcade-dqn train --headless"
    )
    try:
        pygame.display.init()
    except pygame.error:
        raise no_display from None
    # With no screen, SDL quietly falls back on a window that nobody can see.
    if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
        raise no_display
    pygame.font.init()


class Window:
    def __init__(self) -> None:
        _open_display()
        # Gymnasium's games, and many of users' own, end pygame when they are closed. The window needs it on.
        self._endings = pygame.quit, pygame.display.quit
        pygame.quit = pygame.display.quit = lambda: None
        width, height = pygame.display.get_desktop_sizes()[0]
        whole = max(1, min(int(0.95 * width / theme.WIDTH), int(0.95 * height / theme.HEIGHT)))
        scale = max(whole, min(0.98 * width / theme.WIDTH, 0.9 * height / theme.HEIGHT, 2))
        size = round(theme.WIDTH * scale), round(theme.HEIGHT * scale)
        self.frame = pygame.Window("Arcade DQN", size, resizable=True)
        self.frame.minimum_size = (theme.WIDTH, theme.HEIGHT)
        self.frame.set_icon(pygame.image.load(paths.bundled("assets") / "icon.png"))
        self.painter = Painter(self.frame.get_surface())
        self.inputs, self.speaker = Inputs(), Speaker()
        self.background = ThreadPoolExecutor(1)  # for what would make the window drop frames
        sys.setswitchinterval(0.001)  # so that it soon gives the interpreter back
        self.scenes: list[Stacked] = []
        self.jobs: list[TrainingJob] = []
        self.on_quit: Callable[[], object] = self.close
        self.on_drop: Callable[[str], object] = lambda _: None
        self._toast, self._toast_until = "", 0.0

        self.preferences = UserFile(paths.preferences_file(), Preferences)
        self.records = UserFile(paths.records_file(), Records)
        self._apply_preferences()
        self.say(" ".join(filter(None, [self.preferences.problem, self.records.problem])))

    def push(self, scene: Stacked) -> None:
        gc.collect()  # scenes refer to themselves through their buttons, and a closed game holds 60 MB
        self.scenes.append(scene)

    def pop(self) -> None:
        self.scenes.pop().leave()
        if self.scenes:
            self.scenes[-1].come_back()

    def replace(self, scene: Stacked) -> None:
        self.scenes.pop().leave()
        self.push(scene)

    def close(self) -> None:
        while self.scenes:
            self.scenes.pop().leave()

    def say(self, message: str) -> None:
        """A message over whatever is on screen, for long enough to read it."""
        self._toast, self._toast_until = message, time.monotonic() + 2.5 + len(message) / 25

    def toggle(self, preference: str) -> None:
        wanted = not getattr(self.preferences.value, preference)
        try:
            self.preferences.change(lambda value: setattr(value, preference, wanted))
        finally:  # even if it can't be saved
            self._apply_preferences()

    def _apply_preferences(self) -> None:
        self.speaker.muted = self.preferences.value.muted
        if self.preferences.value.full_screen:
            self.frame.set_fullscreen(desktop=True)
        else:
            self.frame.set_windowed()

    def paced(self) -> Iterator[int]:
        """Waits for each frame, and yields how many frames of game time are due.

        It goes by the clock, because vsync is only a request and many screens are not 60 Hz.
        """
        due = time.perf_counter()
        while self.scenes:
            time.sleep(max(0.0, due - time.perf_counter()))
            frames = 1 + int((time.perf_counter() - due) / FRAME_SECONDS)
            due += frames * FRAME_SECONDS
            yield min(frames, MOST_FRAMES_CAUGHT_UP)

    def run(self) -> None:
        try:
            for frames in self.paced():
                self.tick(frames)
        finally:
            self.shut_down()

    def shut_down(self) -> None:
        self.close()
        self.frame.hide()
        self.background.shutdown(cancel_futures=True)
        self.frame.destroy()  # or collecting it later destroys whichever window has taken its address
        pygame.quit, pygame.display.quit = self._endings
        pygame.quit()
        gc.unfreeze()  # or ale-py would report its emulators as leaked

    def tick(self, frames: int = 1) -> None:
        """Input comes first, so that it shows in this very frame."""
        for event in pygame.event.get():
            if self.scenes:
                self._guarded(self._handle, event)
        for job in self.jobs:
            self._guarded(job.poll)
            if news := job.take_news():
                self.say(news)
        for _ in range(frames):
            if self.scenes:
                self._guarded(self.scenes[-1].update)
            self.inputs.end_frame()
        if self.scenes:
            self._draw()

    def _guarded(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except (ArcadeError, OSError) as error:
            self.say(explain(error))

    def _handle(self, event: pygame.Event) -> None:
        if event.type == pygame.QUIT:
            self.on_quit()
        elif event.type == pygame.DROPFILE:
            self.on_drop(event.file)
        elif press := self.inputs.read(event, self.painter.to_canvas):
            self.press(press)

    def press(self, press: Press) -> None:
        if press.key in ("f", "m") and not self.scenes[-1].takes_text:
            self.toggle("full_screen" if press.key == "f" else "muted")
        else:
            self.scenes[-1].press(press)

    def _draw(self) -> None:
        painter = self.painter = Painter(self.frame.get_surface())
        painter.surface.fill(theme.NIGHT)
        self.scenes[-1].draw(painter)
        if self._toast and time.monotonic() < self._toast_until:
            lines = font.wrap(self._toast, 520)[:5]
            box = FRect(0, 0, max(map(font.width, lines)) + 20, len(lines) * theme.LINE + 10)
            box.midtop = (theme.WIDTH / 2, 4)
            painter.panel(box, colour=theme.CYAN)
            painter.paragraph(self._toast, FRect(60, box.y + 7, 520, 5 * theme.LINE), theme.NIGHT, "centre")
        self.frame.flip()
