"""The Teach screen: two clips loop side by side, and one key says which is better."""

from concurrent.futures import Future
from typing import NamedTuple

import numpy as np
from pygame import FRect

from arcade_dqn.app import game_view, theme
from arcade_dqn.app.followed_run import FollowedRun
from arcade_dqn.app.game_view import Key
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.app.preview import Preview
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.widgets import ALIASES
from arcade_dqn.app.window import Window
from arcade_dqn.envs.live import FRAMES_A_SECOND, Film
from arcade_dqn.runs.words import clock, signed
from arcade_dqn.teaching.choices import Answer, Choices, Pair, foreseen, still_needed

CARDS = {"left": FRect(12, 36, 214, 288), "right": FRect(232, 36, 214, 288)}
AGENT, FIGURES = FRect(455, 51, 170, 150), FRect(452, 210, 176, 114)
ANSWERS: dict[str, Answer] = {"left": "left", "right": "right", "up": "equal", "down": "unsure"}
PAIRS_LOADED = 3
FRAMES_A_POLL = 10
REST = 24  # frames on a clip's last picture, so that one can tell where it ends
LATEST_PREDICTIONS = 20


class FilmedPair(NamedTuple):
    pair: Pair
    left: Film
    right: Film


class TeachScene(Scene):
    title = "TEACH"

    def __init__(self, window: Window, training: FollowedRun) -> None:
        super().__init__(window)
        self._training, self.choices = training, Choices(training.run.path)
        self.preview = Preview(window.background, AGENT)
        self.showing: FilmedPair | None = None
        self._coming: dict[int, Future[FilmedPair]] = {}
        self._unreadable: set[int] = set()
        self._frames = self._shown_at = 0
        self._last_key = ""
        self._made = [*self.choices.standing().values()]

    def _load(self, number: int) -> FilmedPair:
        pair = self.choices.pair(number)
        game, view = self._training.game, self._training.settings.view
        return FilmedPair(
            pair, *(game.film(view, clip.start, clip.actions) for clip in (pair.left, pair.right))
        )

    def update(self) -> None:
        self._frames += 1
        if self._frames % FRAMES_A_POLL == 1:
            self._training.poll()
            self.preview.play(self._training.newest_model)
            self._made = [*self.choices.standing().values()]
            self._order_pairs()
        self._show_next()
        self.preview.update()

    def _order_pairs(self) -> None:
        """The newest first: the model was least sure of them a moment ago."""
        taken = {*self._coming, *self._unreadable, self.showing and self.showing.pair.number}
        waiting = [number for number in reversed(self.choices.unanswered()) if number not in taken]
        for number in waiting[: max(0, PAIRS_LOADED - len(self._coming))]:
            self._coming[number] = self.window.background.submit(self._load, number)

    def _show_next(self) -> None:
        number = next(iter(self._coming), None)
        if self.showing is None and number is not None and self._coming[number].done():
            loaded = self._coming.pop(number)
            if loaded.exception():
                self._unreadable.add(number)
            self.showing, self._shown_at = loaded.result(), self._frames

    def press(self, press: Press) -> None:
        key: str | None = "u" if press.key == "space" else ALIASES.get(press.key, press.key)
        if key == "click":
            clip = next((side for side, card in CARDS.items() if card.collidepoint(press.at)), None)
            key = clip or game_view.key_at(self._keys(), press.at)
        if key in ANSWERS and self.showing:
            self.choices.answer(self.showing.pair, ANSWERS[key], by="person")
            self.showing, self._last_key = None, key
            self.window.speaker.blip(880)
            self._show_next()
        elif key == "u":
            self._undo()
        elif key == "back":
            self.go_back()

    def _undo(self) -> None:
        """Take back the latest choice, and ask about that pair again."""
        if (number := self.choices.undo()) is not None:
            self._coming = {number: self.window.background.submit(self._load, number)} | self._coming
            self.showing, self._last_key = None, "u"
            self.window.speaker.blip(440)

    def _keys(self) -> list[Key]:
        keys = [("left", "◀", "left is better"), ("right", "▶", "right is better"), ("up", "↑", "equal")]
        keys += [("down", "↓", "can't tell"), ("u", "U", "undo"), ("back", "ESC", "curve, stop")]
        just_pressed = self._last_key if self._frames - self._shown_at < 12 else ""
        return [Key(*key, lit=key[0] == just_pressed) for key in keys]

    def draw(self, painter: Painter) -> None:
        x = theme.MARGIN + painter.text(self.title, theme.MARGIN, 11, theme.GOLD, size=2)
        painter.text("Which clip is more like what you want? It never sees the score.", x + 12, 16)
        for side, card in CARDS.items():
            pointed = self.showing and card.collidepoint(self.window.inputs.pointer)
            painter.panel(card, colour=theme.RAISED if pointed else theme.PANEL)
            if self.showing:
                self._draw_clip(painter, card, self.showing, side)
            else:
                note = "Filming clips..." if self._training.going else "No more pairs"
                painter.text(note, card.centerx, card.centery, theme.DIM, align="centre")
        painter.text("THE AGENT NOW", AGENT.x, 37, theme.DIM)
        self.preview.draw(painter)
        self._draw_figures(painter)
        game_view.draw_keys(painter, self._keys(), self.window.inputs.pointer)

    def _draw_clip(self, painter: Painter, card: FRect, showing: FilmedPair, side: str) -> None:
        film: Film = getattr(showing, side)
        length = round(len(film.screens) * FRAMES_A_SECOND / film.frames_a_second)
        through = min((self._frames - self._shown_at) % (length + REST), length - 1) / length
        screen = film.screens[int(through * len(film.screens))]
        painter.picture(screen, fitted(film.aspect, FRect(card.x + 4, card.y + 4, card.w - 8, card.w - 8)))

        plot = FRect(card.x + 4, card.bottom - 54, card.w - 8, 50)
        belief = getattr(showing.pair, side).belief
        painter.text("Reward that it believes in", plot.x + 2, plot.y - 14, theme.DIM)
        painter.text(f"{belief.sum():+z.1f}", plot.right - 2, plot.y - 14, theme.CYAN, align="right")
        painter.fill(plot, theme.NIGHT)
        reach = max(0.3, float(np.abs([showing.pair.left.belief, showing.pair.right.belief]).max()))
        width = plot.w / len(belief)
        for step, height in enumerate((belief / reach * (plot.h / 2 - 2)).tolist()):
            bar = FRect(plot.x + step * width, plot.centery - max(height, 0), width - 1, abs(height))
            painter.fill(bar, theme.GREEN if height > 0 else theme.ORANGE)
        painter.fill(FRect(plot.x + through * plot.w, plot.y, 1, plot.h), theme.TEXT)

    def _draw_figures(self, painter: Painter) -> None:
        choices, status = self._made, self._training.status
        right = foreseen(choices)[-LATEST_PREDICTIONS:]
        figures = {
            "Choices made": f"{len(choices):,}",
            "It predicted": f"{sum(right)} of the last {len(right)}" if right else "-",
            "The game's own score": signed(status.mean_score if status else None),
        }
        painter.panel(FIGURES)
        painter.figures(figures, FIGURES, top=9)
        if not self._training.going:
            note = self._training.error or "Training has ended. ESC leads to the run, and to more training."
        elif needed := still_needed(choices):
            note = f"It starts to learn after {needed} more. If nothing happens in either, they are equal."
        else:
            left = f" for {clock(status.seconds_left)} more" if status and status.seconds_left else ""
            note = f"Learning{left}. It asks about the clips that it is least sure of."
        painter.paragraph(note, FRect(FIGURES.x + 8, FIGURES.y + 58, FIGURES.w - 16, 50), theme.CYAN)

    def leave(self) -> None:
        self.preview.close()
        for loading in self._coming.values():
            loading.cancel()
