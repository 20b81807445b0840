"""The Models screen: bundled models, the user's own, and each run's snapshots."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from pygame import FRect

from arcade_dqn.agents.agent import playable
from arcade_dqn.app import theme
from arcade_dqn.app.inputs import Press
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import Preview
from arcade_dqn.app.scenes.compare import CompareScene
from arcade_dqn.app.scenes.loading import challenge, start_watching
from arcade_dqn.app.scenes.scene import Scene
from arcade_dqn.app.scenes.training import TrainingScene
from arcade_dqn.app.widgets import Choice, Widget, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.errors import ArcadeError
from arcade_dqn.runs import library
from arcade_dqn.runs.model_file import ModelCard, read_card
from arcade_dqn.runs.run_folder import RunFolder, Score
from arcade_dqn.runs.words import clock, distinct_names, percent, signed

ROWS, ROW_HEIGHT = 9, 32


class Entry:
    def __init__(self, name: str, model: Path, kind: str = "", run: RunFolder | None = None) -> None:
        self.name, self.model, self.kind, self.run = name, model, kind, run

    @cached_property
    def score(self) -> Score | None:
        return self.run.score() if self.run else None

    @cached_property
    def summary(self) -> str:
        """Read only when its row comes into view, so that a long list opens at once."""
        try:
            if self.run is None:
                return f"{self.kind} · {scores_of(read_card(self.model))}"
            if not (status := self.run.status()):
                return "not started"
        except (ArcadeError, OSError):
            return "can't be read"
        score = (
            f"score {signed(self.score.mean)}" if self.score else f"{signed(status.mean_score)} in training"
        )
        return f"{status.label} · {clock(status.seconds)} · {score}"


def scores_of(card: ModelCard) -> str:
    if card.scores.keys() == {"plain", "sticky"}:
        return f"score {signed(card.scores['plain'])}, with sticky actions {signed(card.scores['sticky'])}"
    if card.training.points_won is not None:
        return f"won {percent(card.training.points_won)} of points in training"
    return "untrained" if card.training.score is None else f"score {signed(card.training.score)} in training"


class EntryList(Widget):
    def __init__(
        self,
        entries: list[Entry],
        ticked: list[RunFolder],
        chosen: Callable[[], None],
        accepted: Callable[[], None],
    ) -> None:
        self.box = FRect(12, 36, 290, ROWS * ROW_HEIGHT)
        self.entries, self._ticked, self._chosen, self._accepted = entries, ticked, chosen, accepted
        self.index = self._top = 0

    def select(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.entries) - 1)
        self._top = min(max(self._top, self.index - ROWS + 1), self.index)
        self._chosen()

    def press(self, press: Press) -> bool:
        steps = {"up": -1, "down": 1, "scroll-up": -3, "scroll-down": 3}
        along = (press.at[1] - self.box.y) / self.box.h
        if press.key in steps:
            self.select(self.index + steps[press.key])
        elif press.key == "click" and press.at[0] > self.box.right - 8 and len(self.entries) > ROWS:
            self.select(int(along * len(self.entries)))
        elif press.key == "click":
            self.select(self._top + int(along * ROWS))
        elif press.key == "accept":
            self._accepted()
        else:
            return False
        return True

    def draw(self, painter: Painter, focused: bool) -> None:
        for row, entry in enumerate(self.entries[self._top : self._top + ROWS]):
            box = FRect(self.box.x, self.box.y + row * ROW_HEIGHT, self.box.w - 8, ROW_HEIGHT - 3)
            selected = self._top + row == self.index
            painter.panel(box, colour=theme.RAISED if selected else theme.PANEL)
            if selected and focused:
                painter.outline(box, theme.GOLD)
            ink = theme.GOLD if selected else theme.TEXT
            painter.text(entry.name, box.x + 8, box.y + 5, ink, room=box.w - 24)
            if entry.run in self._ticked:
                painter.text("●", box.right - 6, box.y + 5, theme.CYAN, align="right")
            painter.text(entry.summary, box.x + 8, box.y + 17, theme.DIM, room=box.w - 16)
        if len(self.entries) > ROWS:
            track = FRect(self.box.right - 5, self.box.y, 4, self.box.h - 3)
            painter.fill(track, theme.PANEL)
            length = max(8, track.h * ROWS / len(self.entries))
            top = track.y + (track.h - length) * self._top / (len(self.entries) - ROWS)
            painter.fill(FRect(track.x, top, 4, length), theme.DIM)


class ModelsScene(Scene):
    title = "MODELS"

    def __init__(self, window: Window, selected: Path | None = None) -> None:
        super().__init__(window)
        self.preview = Preview(window.background, FRect(334, 39, 272, 204))
        self.snapshot = Choice("Snapshot", FRect(312, 275, 316, 21), {Path(): ""}, self._show_snapshot)
        self.watch, self.play, self.curve = button_row(
            FRect(312, 302, 316, 21),
            ("Watch", self._watch),
            ("Play it", lambda: challenge(window, self.snapshot.value)),
            ("Curve, resume", self._open_run),
        )
        self.tick, self.compare = button_row(
            FRect(312, 329, 316, 21),
            ("", self._tick),
            ("", lambda: window.push(CompareScene(window, self.ticked))),
        )
        self.ticked: list[RunFolder] = []
        self._list_entries(selected)

    def _list_entries(self, selected: Path | None) -> None:
        entries = [Entry(name, path, "bundled") for name, path in library.bundled_models().items()]
        entries += [Entry(name, path, "added") for name, path in library.imported_models().items()]
        entries += [Entry(run.name, run.best, run=run) for run in library.runs()]
        places = [(entry.name, entry.run.path if entry.run else entry.model) for entry in entries]
        for entry, name in zip(entries, distinct_names(places), strict=True):
            entry.name = name
        self.list = EntryList(entries, self.ticked, self._show_entry, self._watch)
        buttons = self.watch, self.play, self.curve, self.tick, self.compare, self.back_button()
        self.widgets = Widgets([self.list, self.snapshot, *buttons])
        self.list.select(next((n for n, entry in enumerate(entries) if entry.model == selected), 0))

    @property
    def entry(self) -> Entry:
        return self.list.entries[self.list.index]

    def come_back(self) -> None:
        snapshot = self.snapshot.value
        self._list_entries(self.entry.model)
        if snapshot in self.snapshot.options:
            self.snapshot.value = snapshot
            self._show_snapshot()

    def _show_entry(self) -> None:
        entry = self.entry
        snapshots = entry.run.snapshots() if entry.run else []
        self.snapshot.options = {entry.model: "the best" if entry.run else "the finished model"}
        self.snapshot.options |= {path: f"{n} of {len(snapshots)}" for n, path in enumerate(snapshots, 1)}
        self.snapshot.value = entry.model
        self.snapshot.enabled = self.curve.enabled = self.tick.enabled = entry.run is not None
        self._show_snapshot()

    def _show_snapshot(self) -> None:
        self.preview.play(self.snapshot.value if self.snapshot.value.is_file() else None)

    def _watch(self) -> None:
        start_watching(self.window, self.snapshot.value)

    def _open_run(self) -> None:
        if self.entry.run:
            self.window.push(TrainingScene(self.window, self.entry.run))

    def _tick(self) -> None:
        if run := self.entry.run:
            self.ticked.remove(run) if run in self.ticked else self.ticked.append(run)

    def leave(self) -> None:
        self.preview.close()

    def update(self) -> None:
        self.preview.update()
        self.tick.label = "Don't compare this" if self.entry.run in self.ticked else "Choose to compare"
        self.compare.enabled = (count := len(self.ticked)) > 1
        self.compare.label = f"Compare {count} runs" if count > 1 else "Choose two runs to compare"
        self.watch.enabled = self.preview.model is not None
        agent = self.preview.agent
        self.play.enabled = agent is not None and agent.game.takes_a_person(agent.card.view)

    def draw(self, painter: Painter) -> None:
        super().draw(painter)
        self.preview.draw(painter)
        if agent := self.preview.agent:
            training = agent.card.training
            about = f"{agent.card.game}, after {clock(training.seconds)} and {training.step:,} steps"
            painter.text(about, 470, 251, theme.DIM, align="centre", room=316)
            score = self.entry.score if self.preview.playing == self.entry.model else None
            about = f"score {signed(score.mean)} in {score.games} games" if score else scores_of(agent.card)
            painter.text(about, 470, 262, align="centre", room=316)
        hint = "Drop a model file or a run folder on the window to add it."
        painter.text(hint, theme.MARGIN, 338, theme.DIM)


def add_dropped(window: Window, name: str) -> None:
    path = Path(name)
    if path.is_dir():
        model = [library.add_run(run) for run in library.find_runs(path)][-1].best
    else:
        playable(path)
        model = library.add_model(path)
    window.say(f"Added {path.name} to Models.")
    if isinstance(window.scenes[-1], ModelsScene):
        window.replace(ModelsScene(window, model))
    elif len(window.scenes) == 1:  # a game or a run on screen is not interrupted
        window.push(ModelsScene(window, model))
