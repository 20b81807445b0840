"""One game's page: what to do in it, its keys, its scores, its agents and its runs."""

from pathlib import Path

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.covers import draw_cover
from arcade_dqn.app.entries import Entry, all_entries, draw_entry
from arcade_dqn.app.ladder import YOUR_BEST, draw_ladder, rungs_of
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import Preview
from arcade_dqn.app.scenes.loading import start_alone, start_race, start_two_players, start_watching
from arcade_dqn.app.scenes.play_setup import PlaySetupScene
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.shelf import ShelfScene
from arcade_dqn.app.scenes.training import TrainingScene, set_up_training
from arcade_dqn.app.scroll_list import ScrollList
from arcade_dqn.app.widgets import Button, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.envs.registry import game_of
from arcade_dqn.envs.shelf import Listed
from arcade_dqn.runs.model_file import card_if_whole

SCREEN, AGENTS, LADDER = FRect(15, 39, 272, 204), FRect(302, 206, 326, 116), FRect(302, 70, 326, 116)


def open_shelf(window: Window) -> None:
    window.push(ShelfScene(window, lambda listed: window.push(GamePage(window, listed))))


class GamePage(Scene):
    def __init__(self, window: Window, listed: Listed) -> None:
        super().__init__(window)
        self.listed, self.game, self.title = listed, game_of(listed.id), listed.title.upper()
        self.preview = Preview(window.background, SCREEN)
        self.list = ScrollList[Entry](AGENTS, 29, [], draw_entry, self._watch, self._show_agent)
        self.play, self.watch, train = (
            Button(label, action, FRect(302 + 110 * n, 36, 106, 28), size=2)
            for n, (label, action) in enumerate(
                {"PLAY": self._play, "WATCH": self._watch, "TRAIN": self._train}.items()
            )
        )
        self.race, self.curve = button_row(
            FRect(302, 329, 326, 21),
            ("Beat its score", lambda: start_race(window, self._model)),
            ("Its curve", self._open_run),
        )
        self.play.enabled = bool(self.game.how_to_steer)
        below = [self.race, self.curve] if self.game.is_for_two else [self.curve]
        self.widgets = Widgets([self.play, self.watch, train, self.list, *below, self.back_button()])
        self.come_back()

    def come_back(self) -> None:
        chosen = self._model if self.list.entries else None
        cards = {entry: card_if_whole(entry.model) for entry in all_entries()}
        self._cards = {entry: card for entry, card in cards.items() if card and card.game == self.game.id}
        self.list.entries = entries = list(self._cards)
        self.list.enabled = self.watch.enabled = self.race.enabled = self.curve.enabled = bool(entries)
        if entries:
            self.list.select(next((n for n, entry in enumerate(entries) if entry.model == chosen), 0))

    @property
    def _model(self) -> Path:
        return self.list.entry.model

    def _show_agent(self) -> None:
        self.preview.play(self._model)
        self.curve.enabled = self.list.entry.run is not None

    def _play(self) -> None:
        window, game = self.window, self.game
        if game.is_for_two:
            window.push(PlaySetupScene(window, game)) if self.list.entries else start_two_players(
                window, game
            )
        else:
            start_race(window, self._model) if self.list.entries else start_alone(window, game)

    def _watch(self) -> None:
        start_watching(self.window, self._model)

    def _open_run(self) -> None:
        if self.list.entry.run:
            self.window.push(TrainingScene(self.window, self.list.entry.run))

    def _train(self) -> None:
        self.window.push(set_up_training(self.window, game=self.game.id))

    def leave(self) -> None:
        self.preview.close()

    def update(self) -> None:
        self.preview.update()

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        game = self.game
        if self.preview.match or self.preview.problem:
            self.preview.draw(painter)
        else:
            painter.panel(SCREEN.inflate(6, 6), colour=theme.RAISED)
            draw_cover(painter, self.window, self.listed, SCREEN)
        below = painter.paragraph(game.about, FRect(12, 256, 278, 48), theme.TEXT) + 6 * bool(game.about)
        keys = (
            f"Keys: {game.how_to_steer}."
            if game.how_to_steer
            else "It has no keys: only an agent can play it."
        )
        painter.paragraph(keys, FRect(12, below, 278, 36))

        best = self.window.records.value.best.get(str(game.id))
        rungs = rungs_of(game, self._cards[self.list.entry] if self.list.entries else None)
        draw_ladder(painter, LADDER, rungs | ({} if best is None else {YOUR_BEST: best}))
        if not rungs and best is None:
            painter.text("No scores yet.", LADDER.x + 8, LADDER.y + 24, theme.DIM)
        painter.text("AGENTS AND RUNS", AGENTS.x + 8, AGENTS.y - 12, theme.DIM)
        if not self.list.entries:
            painter.text("None yet. Train one, and then try to beat it.", AGENTS.x + 8, AGENTS.y + 6)
