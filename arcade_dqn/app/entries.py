"""The rows of a list of models and runs."""

from functools import cached_property
from pathlib import Path

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter
from arcade_dqn.envs.game import short_name
from arcade_dqn.errors import ArcadeError
from arcade_dqn.runs import library
from arcade_dqn.runs.model_file import ModelCard, read_card
from arcade_dqn.runs.run_folder import RunFolder, Score
from arcade_dqn.runs.words import clock, distinct_names, percent, signed


class Entry:
    def __init__(self, name: str, model: Path, kind: str = "", run: RunFolder | None = None) -> None:
        self.name, self.model, self.kind, self.run = name, model, kind, run
        self.place = run.path if run else model

    @cached_property
    def score(self) -> Score | None:
        return self.run.score() if self.run else None

    @cached_property
    def summary(self) -> str:
        """Read only when its row comes into view, so that a long list opens at once."""
        try:
            if self.run is None:
                card = read_card(self.model)
                return f"{self.kind} · {scores_of(card)} · {short_name(card.game.env)}"
            if not (status := self.run.status()):
                return "not started"
        except (ArcadeError, OSError):
            return "can't be read"
        score = (
            f"score {signed(self.score.mean)}" if self.score else f"{signed(status.mean_score)} in training"
        )
        return f"{status.label} · {clock(status.seconds)} · {score} · {short_name(self.run.game_name())}"


def all_entries() -> list[Entry]:
    entries = [Entry(name, path, "bundled") for name, path in library.bundled_models().items()]
    entries += [Entry(name, path, "added") for name, path in library.imported_models().items()]
    entries += [Entry(run.name, run.best, run=run) for run in library.runs()]
    places = [(entry.name, entry.place) for entry in entries]
    for entry, name in zip(entries, distinct_names(places), strict=True):
        entry.name = name
    return entries


def draw_entry(painter: Painter, box: FRect, entry: Entry, selected: bool) -> None:
    painter.text(entry.name, box.x + 8, box.y + 4, theme.GOLD if selected else theme.TEXT, room=box.w - 24)
    painter.text(entry.summary, box.x + 8, box.y + 16, theme.DIM, room=box.w - 16)


def scores_of(card: ModelCard) -> str:
    if "sticky" in card.scores:
        return f"score {signed(card.scores['sticky'])} with sticky actions"
    if card.training.points_won is not None:
        return f"won {percent(card.training.points_won)} of points in training"
    return "untrained" if card.training.score is None else f"score {signed(card.training.score)} in training"
