"""Setting up a run that learns from a person's choices."""

import random
from pathlib import Path

from pygame import FRect

from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.training import TrainingScene, live_runs, start_training
from arcade_dqn.app.scenes.training_setup import MINUTES
from arcade_dqn.app.widgets import Button, Choice, Widgets
from arcade_dqn.app.window import Window
from arcade_dqn.envs.registry import TEACHABLE
from arcade_dqn.launch.request import make_request
from arcade_dqn.runs import library
from arcade_dqn.settings.presets import preset_values

GAMES = {game.teachable.preset: game for game in TEACHABLE if game.teachable}


def open_teaching(window: Window) -> None:
    """A run that is still being taught, or else the set-up of a new one."""
    for run in live_runs(window):
        if (training := TrainingScene(window, run)).followed.settings.teacher.kind == "person":
            training.open()
            return
    window.push(TeachSetupScene(window))


class TeachSetupScene(Scene):
    title = "TEACH"

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        titles = {preset: game.title for preset, game in GAMES.items()}
        self.game = Choice("Game", FRect(140, 76, 360, 23), titles, self._suggest)
        self.model: Choice[Path | None] = Choice("Start from", FRect(140, 134, 360, 23), {None: ""})
        self.minutes = Choice("Time", FRect(140, 168, 360, 23), {n: f"{n} minutes" for n in MINUTES if n > 1})
        start = Button("START", self._start, FRect(204, 214, 296, 30), size=2)
        self.widgets = Widgets([self.game, self.model, self.minutes, start, self.back_button()], focus=start)
        self._suggest()

    def _suggest(self) -> None:
        self.model.options = {None: "nothing: it learns from scratch"}
        self.model.options |= library.models_of(GAMES[self.game.value].id).items()
        self.model.value, self.minutes.value = None, preset_values(self.game.value)["minutes"]

    def _start(self) -> None:
        chosen = {"preset": self.game.value, "start_from": self.model.value, "minutes": self.minutes.value}
        settings = make_request(chosen | {"seed": random.randrange(10**6)}).settings
        training = start_training(self.window, settings, None, resumed=False)
        self.window.pop()
        training.open()

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        if teachable := GAMES[self.game.value].teachable:
            painter.paragraph(teachable.idea, FRect(204, 106, 296, 24))
        note = (
            "The agent never sees the score. You pick the better of two short clips, again and again. "
            "It works out what you like, and learns to do more of that."
        )
        painter.paragraph(note, FRect(204, 260, 296, 48))
