"""Drives the real window by the events that a keyboard, a mouse and a gamepad send."""

import time
from unittest.mock import patch

import pygame
from conftest import wait_until

from arcade_dqn.app import game_view
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.game import GameScene
from arcade_dqn.app.start import window_on_menu


class User:
    def __init__(self):
        self.window = window_on_menu()
        self.window.frame.size = (640, 360)
        self.wait(2)

    @property
    def scene(self):
        return self.window.scenes[-1]

    def wait(self, frames):
        for _ in range(frames):
            self.window.tick()

    def play(self, frames):
        """Without painting, which is most of a frame's cost."""
        with patch.object(self.window, "_draw", lambda: None):
            self.window.tick(frames)

    def reads(self):
        """Every text of one frame."""
        with patch.object(Painter, "text", autospec=True, side_effect=Painter.text) as text:
            self.wait(1)
        return [call.args[1] for call in text.call_args_list]

    def wait_for(self, condition):
        wait_until(condition, meanwhile=lambda: (self.window.tick(3), time.sleep(0.03)))

    def wait_for_game(self):
        self.wait_for(lambda: isinstance(self.scene, GameScene))
        return self.scene.match

    def send(self, kind, **details):
        pygame.event.post(pygame.Event(kind, details))

    def key(self, name, down):
        code = getattr(pygame, f"K_{name}", None) or getattr(pygame, f"K_{name.upper()}")
        kind = pygame.KEYDOWN if down else pygame.KEYUP
        self.send(kind, key=code, scancode=getattr(pygame, f"KSCAN_{name.upper()}"), mod=0)

    def press(self, *names, frames=1):
        for name in names:
            self.key(name, down=True)
            self.wait(frames)
            self.key(name, down=False)

    def type(self, text):
        """Then Enter. Each letter is a key too, as on a real keyboard."""
        for letter in text:
            if letter.isascii() and letter.isalpha():
                self.press(letter.lower())
            self.send(pygame.TEXTINPUT, text=letter)
        self.press("return")

    def point(self, x, y):
        self.send(pygame.MOUSEMOTION, pos=self.window.painter.to_window(x, y))

    def point_at_row(self, row):
        self.point(100, game_view.COURT.y + row / 210 * game_view.COURT.h)

    def click(self, target):
        if isinstance(target, str):
            target = next(w for w in self.scene.widgets.all if getattr(w, "label", "") == target).box.center
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.send(kind, pos=self.window.painter.to_window(*target), button=1)
        self.wait(1)
