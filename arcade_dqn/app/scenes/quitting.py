"""Quitting, which asks first while a run is training."""

from arcade_dqn.app import theme
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.scene import Dialog, Scene
from arcade_dqn.app.window import Window


class QuitDialog(Dialog):
    pass


def ask_to_quit(window: Window) -> None:
    if isinstance(window.scenes[-1], SavingScene) or not any(job.running for job in window.jobs):
        window.close()
    elif not isinstance(window.scenes[-1], QuitDialog):
        window.scenes[-1].press(Press("interrupt"))
        text = "It can stop and save, or go on without the window. You will find it under Train either way."
        answers = [
            ("Stop it and quit", lambda: window.push(SavingScene(window))),
            ("Leave it training", window.close),
            ("Don't quit", lambda: None),
        ]
        window.push(QuitDialog(window, "A run is training", text, *answers))


class SavingScene(Scene):
    def press(self, press: Press) -> None:
        pass

    def update(self) -> None:
        for job in self.window.jobs:
            job.stopping = True
        if not any(job.running for job in self.window.jobs):
            self.window.close()

    def draw(self, painter: Painter) -> None:
        painter.text("Saving the run...", theme.WIDTH / 2, 170, theme.GOLD, 2, "centre")
