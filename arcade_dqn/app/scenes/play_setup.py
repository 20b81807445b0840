"""Choosing a match: a level, a friend, or two models against each other."""

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.scenes.loading import challenge, match_points, start_duel, start_level, start_two_players
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.tournament import TournamentScene
from arcade_dqn.app.user_files import SHORT_MATCH, Tally
from arcade_dqn.app.widgets import Button, Choice, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.live import Level
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.runs import library

LADDER = FRect(60, 48, 520, 216)


def length_choice(window: Window, game: Game, box: FRect) -> Choice[int]:
    def remember() -> None:
        window.preferences.change(lambda preferences: setattr(preferences, "match_points", choice.value))

    if not game.points_to_win:
        return Choice("Match", box, {0: "a whole game"})
    lengths = {SHORT_MATCH: "Short", game.points_to_win: "Full"}
    choice: Choice[int] = Choice("Match", box, {n: f"{lengths[n]}: first to {n}" for n in lengths}, remember)
    choice.value = match_points(window, game)
    return choice


class PlaySetupScene(Scene):
    def __init__(self, window: Window, game: Game = DEFAULT) -> None:
        super().__init__(window)
        self.game, self.title, self._champion = game, f"PLAY {game.title.upper()}", library.bundled_for(game)
        self._levels = {level: self._level_button(n, level) for n, level in enumerate(game.levels)}
        self._models = library.models_of(game.id)
        self.opponent = Choice("Opponent", FRect(LADDER.x, 277, 250, 21), self._models)
        others = button_row(
            FRect(LADDER.x, 310, LADDER.w, 23),
            ("Two people", lambda: start_two_players(window, game)),
            ("Two models", lambda: window.push(DuelSetupScene(window, game))),
            ("Tournament", self._tournament),
        )
        length = length_choice(window, game, FRect(LADDER.x + 270, 277, 250, 21))
        self.widgets = Widgets([*self._levels.values(), self.opponent, length, *others, self.back_button()])
        self.come_back()

    def come_back(self) -> None:
        buttons = {level.name: button for level, button in self._levels.items()}
        self.widgets = Widgets(self.widgets.all, focus=buttons.get(self.window.preferences.value.level))

    def _level_button(self, rung: int, level: Level) -> Button:
        def play() -> None:
            if self.opponent.value != self._champion:
                return challenge(self.window, self.opponent.value, level=level)
            start_level(self.window, self.opponent.value, level)
            self.window.preferences.change(lambda preferences: setattr(preferences, "level", level.name))

        return Button("", play, FRect(LADDER.x, LADDER.y + 44 * rung, LADDER.w, 38))

    def _tournament(self) -> None:
        if len(self._models) < 2:
            return self.window.say("Train an agent first, or drop a folder of hand-ins on the window.")
        self.window.push(TournamentScene(self.window, list(self._models)))

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        for rung, (level, button) in enumerate(self._levels.items()):
            box, focused = button.box, button is self.widgets.focus
            ink, faint = (theme.NIGHT, theme.NIGHT) if focused else (theme.TEXT, theme.DIM)
            painter.text(level.name.upper(), box.x + 10, box.y + 12, ink, size=2)
            for pip in range(len(self.game.levels)):
                lit, unlit = (theme.NIGHT, theme.ORANGE) if focused else (theme.GOLD, theme.EDGE)
                painter.fill(FRect(box.x + 160 + 14 * pip, box.y + 9, 11, 5), lit if pip <= rung else unlit)
            about = f"The network of {self._models[self.opponent.value]}, {level.handicap}"
            painter.text(about, box.x + 160, box.y + 21, faint, room=270)
            if self.opponent.value != self._champion:  # a record is kept against the champion alone
                continue
            tally = self.window.records.value.levels.get(level.name, Tally())
            record = f"{tally.won} won, {tally.lost} lost" if tally.won + tally.lost else "not played yet"
            painter.text(record, box.right - 10, box.y + 15, ink if tally.won else faint, align="right")


class DuelSetupScene(Scene):
    title = "TWO MODELS"

    def __init__(self, window: Window, game: Game) -> None:
        super().__init__(window)
        models = library.models_of(game.id)
        left = Choice("Left", FRect(90, 100, 460, 23), models)
        right = Choice("Right", FRect(90, 132, 460, 23), models)
        left.value = list(models)[min(1, len(models) - 1)]
        length = length_choice(window, game, FRect(90, 164, 460, 23))
        box = FRect(154, 210, 396, 30)
        start = Button("START", lambda: start_duel(window, left.value, right.value, length.value), box, 2)
        self.widgets = Widgets([left, right, length, start, self.back_button()], focus=start)
