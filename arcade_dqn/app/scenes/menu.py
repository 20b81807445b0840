"""The title screen."""

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import Preview
from arcade_dqn.app.scenes.game_page import open_shelf
from arcade_dqn.app.scenes.loading import start_watching
from arcade_dqn.app.scenes.models import ModelsScene
from arcade_dqn.app.scenes.play_setup import PlaySetupScene
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.teach_setup import open_teaching
from arcade_dqn.app.scenes.training import training_screen
from arcade_dqn.app.widgets import Button, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.runs.library import bundled_model


class MenuScene(Scene):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        entries = {
            "GAMES": ("Pick any game, and beat the agent's score.", lambda: open_shelf(window)),
            "PLAY": (
                f"{DEFAULT.title} against the agent, or a friend.",
                lambda: window.push(PlaySetupScene(window)),
            ),
            "WATCH": ("See it think, and take over.", lambda: start_watching(window, bundled_model())),
            "TRAIN": ("Train your own agent in three minutes.", lambda: window.push(training_screen(window))),
            "TEACH": ("Pick the clips you like, and it learns that.", lambda: open_teaching(window)),
            "MODELS": ("Every agent, from clueless to unbeatable.", lambda: window.push(ModelsScene(window))),
        }
        large = [
            Button(name, action, FRect(40, 112 + 27 * n, 204, 24), size=2)
            for n, (name, (_, action)) in enumerate(entries.items())
        ]
        self._hints = {id(button): entries[button.label][0] for button in large}
        small = button_row(
            FRect(40, 274, 204, 19),
            ("Sound on", lambda: window.toggle("muted")),
            ("Full screen", lambda: window.toggle("full_screen")),
            ("Quit", lambda: window.on_quit()),
        )
        self._sound, self._quit = small[0], small[-1]
        self.widgets = Widgets([*large, *small], focus=large[1])
        self._preview = Preview(window.background, FRect(310, 75, 288, 216))
        self._frames = 0

    def go_back(self) -> None:
        self.widgets = Widgets(self.widgets.all, focus=self._quit)

    def leave(self) -> None:
        self._preview.close()

    def update(self) -> None:
        self._frames += 1
        if self._frames == 3:  # the menu is on screen before torch starts to load
            self._preview.play(bundled_model())
        self._preview.update()

    def draw(self, painter: Painter) -> None:
        for offset, arcade, dqn in ((2, theme.RAISED, theme.RAISED), (0, theme.GOLD, theme.CYAN)):
            width = painter.text("ARCADE", 40 + offset, 58 + offset, arcade, size=4)
            painter.text("DQN", 52 + width + offset, 58 + offset, dqn, size=4)
        painter.text("A Deep Q-Network plays Atari from pixels", 40, 96, theme.DIM)
        self._sound.label = "Sound off" if self.window.speaker.muted else "Sound on"
        self.widgets.draw(painter)
        painter.text(self._hints.get(id(self.widgets.focus), ""), 40, 303, theme.TEXT)
        self._preview.draw(painter)
        training = any(job.running for job in self.window.jobs)
        note = "● A run is training" if training else "The agent, on the right, against the console"
        colour = theme.GREEN if training else theme.DIM
        painter.text(note, self._preview.box.centerx, 303, colour, align="centre")
        keys = "↑ ↓ choose     ENTER go     F full screen     M sound"
        painter.text(keys, theme.WIDTH / 2, 340, theme.DIM, align="centre")
