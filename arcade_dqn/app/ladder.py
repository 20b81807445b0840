"""Scores in their order, so that one sees where one stands."""

from collections.abc import Mapping

from pygame import FRect

from arcade_dqn.app import theme
from arcade_dqn.app.game_view import score_text
from arcade_dqn.app.painter import Painter
from arcade_dqn.envs.game import Game
from arcade_dqn.runs.model_file import ModelCard

YOU, YOUR_BEST, RIVAL, USUAL = "you", "your best", "agent", "agent's mean"
_LIT = {YOU: theme.ORANGE, RIVAL: theme.GREEN}  # those that are still running
_INK = {YOUR_BEST: theme.ORANGE, USUAL: theme.GREEN}


def rungs_of(game: Game, card: ModelCard | None) -> dict[str, float]:
    """The published scores, and the model's own if it has been measured."""
    usual = {USUAL: card.scores["sticky"]} if card and "sticky" in card.scores else {}
    return {**game.reference_scores, **usual}


def draw_ladder(painter: Painter, box: FRect, scores: Mapping[str, float]) -> None:
    """The rungs are evenly spaced: one score may be a hundred times another."""
    painter.panel(box, "LADDER")
    pitch = min(39, (box.h - 22) // max(len(scores), 1))
    is_wide = box.w > 150
    for place, (name, score) in enumerate(sorted(scores.items(), key=lambda rung: -rung[1])):
        rung = FRect(box.x + 4, box.y + 20 + place * pitch, box.w - 8, pitch - 3)
        painter.panel(rung, colour=_LIT.get(name, theme.RAISED))
        ink = theme.NIGHT if name in _LIT else _INK.get(name, theme.TEXT)
        text = score_text(round(score, 1 if abs(score) < 100 else 0))
        if is_wide:
            size = 2 if pitch > 30 else 1
            painter.text(name, rung.x + 6, rung.centery - 4 * size, ink, size, room=rung.w - 80)
            painter.text(text, rung.right - 6, rung.centery - 4 * size, ink, size, "right")
        else:
            painter.text(name, rung.centerx, rung.centery - 12, ink, align="centre")
            painter.text(text, rung.centerx, rung.centery - 1, ink, 2, "centre", rung.w - 4)
