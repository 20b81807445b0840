"""The Models screen: bundled models, the user's own, and each run's snapshots."""

from pathlib import Path

from pygame import FRect

from arcade_dqn import paths
from arcade_dqn.agents.agent import playable
from arcade_dqn.app import file_manager, font, theme
from arcade_dqn.app.entries import Entry, all_entries, draw_entry, scores_of
from arcade_dqn.app.painter import Painter
from arcade_dqn.app.preview import Preview
from arcade_dqn.app.scenes.compare import CompareScene
from arcade_dqn.app.scenes.loading import challenge, start_watching
from arcade_dqn.app.scenes.scene import Dialog, Scene
from arcade_dqn.app.scenes.tournament import TournamentScene
from arcade_dqn.app.scenes.training import TrainingScene, set_up_training
from arcade_dqn.app.scenes.typing import TypingDialog
from arcade_dqn.app.scroll_list import ScrollList
from arcade_dqn.app.widgets import Choice, Widgets, button_row
from arcade_dqn.app.window import Window
from arcade_dqn.errors import ArcadeError
from arcade_dqn.files import unused_path
from arcade_dqn.play.entrants import is_one_model
from arcade_dqn.runs import keeping, library
from arcade_dqn.runs.comparison import SEED
from arcade_dqn.runs.export import export_model
from arcade_dqn.runs.model_file import SUFFIX
from arcade_dqn.runs.run_folder import RunFolder
from arcade_dqn.runs.words import clock, signed

LIST, ROW_HEIGHT = FRect(12, 36, 290, 288), 32


class ModelsScene(Scene):
    title = "MODELS"

    def __init__(self, window: Window, selected: Path | None = None) -> None:
        super().__init__(window)
        self.preview = Preview(window.background, FRect(334, 39, 272, 204))
        self.snapshot = Choice("Snapshot", FRect(312, 275, 316, 21), {Path(): ""}, self._show_snapshot)
        self.watch, self.play, self.curve, self.again = button_row(
            FRect(312, 302, 316, 21),
            ("Watch", self._watch),
            ("Play it", lambda: challenge(window, self.snapshot.value)),
            ("Curve, resume", self._open_run),
            ("Run again", lambda: window.push(set_up_training(window, self.entry.run))),
        )
        self.tick, self.compare = button_row(
            FRect(312, 329, 316, 21),
            ("", self._tick),
            ("", lambda: window.push(CompareScene(window, self.ticked))),
        )
        self.rename, self.delete, self.export, show = button_row(
            FRect(12, 329, 288, 21),
            ("Rename", self._rename),
            ("Delete", self._delete),
            ("Export", self._export),
            (
                "Show files",
                lambda: file_manager.show(self.entry.place if self.entry.run else self.entry.place.parent),
            ),
        )
        self._renamed: Path | None = None
        self._keeping = [self.rename, self.delete, self.export, show]
        self.ticked: list[RunFolder] = []
        self._list_entries(selected)

    def _list_entries(self, selected: Path | None) -> None:
        champion = library.bundled_model()  # the other bundled ones would push the user's own out of sight
        entries = sorted(all_entries(), key=lambda entry: entry.kind == "bundled" and entry.model != champion)
        self.list = ScrollList(LIST, ROW_HEIGHT, entries, self._draw_entry, self._watch, self._show_entry)
        self.ticked[:] = filter(RunFolder.exists, self.ticked)
        buttons = (
            self.watch,
            self.play,
            self.curve,
            self.again,
            self.tick,
            self.compare,
            *self._keeping,
            self.back_button(),
        )
        self.widgets = Widgets([self.list, self.snapshot, *buttons])
        self.list.select(next((n for n, entry in enumerate(entries) if entry.model == selected), 0))

    @property
    def entry(self) -> Entry:
        return self.list.entry

    def come_back(self) -> None:
        snapshot = self.snapshot.value
        self._list_entries(self._renamed or self.entry.model)
        self._renamed = None
        if snapshot in self.snapshot.options:
            self.snapshot.value = snapshot
            self._show_snapshot()

    def _show_entry(self) -> None:
        entry = self.entry
        snapshots = entry.run.snapshots() if entry.run else []
        self.snapshot.options = {entry.model: "the best" if entry.run else "the finished model"}
        self.snapshot.options |= {path: f"{n} of {len(snapshots)}" for n, path in enumerate(snapshots, 1)}
        self.snapshot.value = entry.model
        self.snapshot.enabled = self.curve.enabled = self.tick.enabled = self.again.enabled = (
            entry.run is not None
        )
        self.rename.enabled = self.delete.enabled = entry.kind != "bundled"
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

    def _check_is_idle(self) -> None:
        if any(job.running and job.run == self.entry.run for job in self.window.jobs):
            raise ArcadeError("It is still training. Stop it first.")

    def _rename(self) -> None:
        def accept(name: str) -> None:
            place = keeping.rename(entry.place, name)
            self._renamed = RunFolder(place).best if entry.run else place

        self._check_is_idle()
        name = entry.run.name if (entry := self.entry).run else entry.model.stem
        self.window.push(TypingDialog(self.window, "Rename", f"A new name for {name}.", name, accept))

    def _delete(self) -> None:
        def delete() -> None:
            keeping.delete(entry.place)
            self._list_entries(None)
            self.list.select(index)
            self.window.say(f"{entry.name} is in the trash.")

        self._check_is_idle()
        entry, index = self.entry, self.list.index
        text = f"{font.shorten(str(entry.place), 320)} goes to the trash, from where you can bring it back."
        self.window.push(
            Dialog(self.window, "Delete it?", text, ("Keep it", lambda: None), ("Delete", delete))
        )

    def _export(self) -> None:
        path = unused_path(paths.exports_dir(), library.model_names(self.snapshot.value)[0], SUFFIX)
        export_model(self.snapshot.value, path)
        self.window.say(f"Saved {path}")

    def _draw_entry(self, painter: Painter, box: FRect, entry: Entry, selected: bool) -> None:
        draw_entry(painter, box, entry, selected)
        if entry.run in self.ticked:
            painter.text("●", box.right - 6, box.y + 5, theme.CYAN, align="right")

    def leave(self) -> None:
        self.preview.close()

    def update(self) -> None:
        self.preview.update()
        self.tick.label = "Don't compare this" if self.entry.run in self.ticked else "Choose to compare"
        self.compare.enabled = (count := len(self.ticked)) > 1
        self.compare.label = f"Compare {count} runs" if count > 1 else "Choose two runs to compare"
        self.watch.enabled = self.export.enabled = self.preview.model is not None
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
        hint = "Drop a model or a run on the window to add it, or a class's folder for a tournament."
        painter.text(hint, 100, 16, theme.DIM)


def _is_sweep(path: Path) -> bool:
    return path.is_dir() and any(SEED.search(each.name) for each in path.iterdir())


def add_dropped(window: Window, name: str) -> None:
    path = Path(name)
    if not (is_one_model([path]) or _is_sweep(path)):
        return window.push(TournamentScene(window, [path]))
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
