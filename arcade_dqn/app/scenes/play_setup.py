"""Choosing a match: a level, a friend, or two models against each other."""

from typing import Literal

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.loading import start_duel, start_match, start_two_players
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.user_files import Tally
from arcade_dqn.app.widgets import Button, Choice, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.envs.live import Level
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.runs import library

LADDER = FRect(60, 48, 520, 216)


def length_choice(window: Window, box: FRect) -> Choice[Literal[5, 21]]:
    def remember() -> None:
        window.preferences.change(lambda preferences: setattr(preferences, "match_points", choice.value))

    choice: Choice[Literal[5, 21]] = Choice(
        "Match", box, {5: "Short: first to 5", 21: "Full: first to 21"}, remember
    )
    choice.value = window.preferences.value.match_points
    return choice


class PlaySetupScene(Scene):
    title = "PLAY"

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._levels = {level: self._level_button(n, level) for n, level in enumerate(DEFAULT.levels)}
        others = button_row(
            FRect(LADDER.x, 310, LADDER.w, 23),
            ("Two people", lambda: start_two_players(window, DEFAULT)),
            ("Two models", lambda: window.push(DuelSetupScene(window))),
        )
        length = length_choice(window, FRect(LADDER.x + 10, 276, LADDER.w - 10, 21))
        length.LABEL_WIDTH = 130
        self.widgets = Widgets([*self._levels.values(), length, *others, self.back_button()])
        self.come_back()

    def come_back(self) -> None:
        last = [
            button
            for level, button in self._levels.items()
            if level.name == self.window.preferences.value.level
        ]
        self.widgets = Widgets(self.widgets.all, focus=last[0] if last else None)

    def _level_button(self, rung: int, level: Level) -> Button:
        def play() -> None:
            start_match(self.window, library.bundled_model(), level)
            self.window.preferences.change(lambda preferences: setattr(preferences, "level", level.name))

        return Button("", play, FRect(LADDER.x, LADDER.y + 44 * rung, LADDER.w, 38))

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        for rung, (level, button) in enumerate(self._levels.items()):
            box, focused = button.box, button is self.widgets.focus
            ink, faint = (theme.NIGHT, theme.NIGHT) if focused else (theme.TEXT, theme.DIM)
            painter.text(level.name.upper(), box.x + 10, box.y + 12, ink, size=2)
            for pip in range(len(DEFAULT.levels)):
                lit, unlit = (theme.NIGHT, theme.ORANGE) if focused else (theme.GOLD, theme.EDGE)
                painter.fill(FRect(box.x + 130 + 14 * pip, box.y + 9, 11, 5), lit if pip <= rung else unlit)
            painter.text(f"The champion's network, {level.handicap}", box.x + 130, box.y + 21, faint)
            tally = self.window.records.value.levels.get(level.name, Tally())
            record = f"{tally.won} won, {tally.lost} lost" if tally.won + tally.lost else "not played yet"
            painter.text(record, box.right - 10, box.y + 15, ink if tally.won else faint, align="right")


class DuelSetupScene(Scene):
    title = "TWO MODELS"

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        models = library.models_of(DEFAULT.id)
        left, right = (
            Choice(side, FRect(160, y, 320, 23), models) for side, y in (("Left", 100), ("Right", 132))
        )
        left.value = list(models)[min(1, len(models) - 1)]
        length = length_choice(window, FRect(160, 164, 320, 23))
        start = Button(
            "START",
            lambda: start_duel(window, left.value, right.value, length.value),
            FRect(224, 210, 256, 30),
            size=2,
        )
        self.widgets = Widgets([left, right, length, start, self.back_button()], focus=start)
