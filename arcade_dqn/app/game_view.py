"""The fixed parts of the game screen: the scoreboard, the row of keys, and banners over the court."""

from collections.abc import Sequence
from typing import NamedTuple

from pygame import FRect

from arcade_dqn.app import font, theme
from arcade_dqn.app.painter import Painter, Point
from arcade_dqn.envs.live import LiveEnv, Side
from arcade_dqn.play.match import Match
from arcade_dqn.runs.words import abridged, brief

COURT = FRect(12, 24, 400, 300)
SCOREBOARD = FRect(420, 24, 208, 54)
SIDE_PANEL = FRect(420, 84, 208, 240)
KEY_ROW = FRect(12, 331, 616, 19)


class Key(NamedTuple):
    """A key that is shown on screen, and can be clicked too."""

    name: str  # as a Press has it
    cap: str
    label: str
    lit: bool = False


def key_boxes(keys: Sequence[Key]) -> list[FRect]:
    widths = [font.width(f"{key.cap} {key.label}") for key in keys]
    if keys[0].name == "space":  # its label changes, and the other keys should stay in place
        widths[0] = 80
    padding = (KEY_ROW.w + 3 - sum(widths)) / len(keys)
    lefts = [KEY_ROW.x + round(sum(widths[:n]) + n * padding) for n in range(len(keys))]
    return [FRect(x, KEY_ROW.y, int(w + padding) - 3, KEY_ROW.h) for x, w in zip(lefts, widths, strict=True)]


def key_at(keys: Sequence[Key], point: Point) -> str | None:
    boxes = zip(keys, key_boxes(keys), strict=True)
    return next((key.name for key, box in boxes if box.collidepoint(point)), None)


def draw_keys(painter: Painter, keys: Sequence[Key], pointer: Point) -> None:
    for key, box in zip(keys, key_boxes(keys), strict=True):
        unlit = theme.RAISED if box.collidepoint(pointer) else theme.PANEL
        painter.panel(box, colour=theme.GOLD if key.lit else unlit)
        x = box.centerx - font.width(f"{key.cap} {key.label}") // 2
        x += painter.text(key.cap, x, box.y + 6, theme.NIGHT if key.lit else theme.GOLD)
        painter.text(key.label, x + 4, box.y + 6, theme.NIGHT if key.lit else theme.TEXT)


def player_name(match: Match, side: Side) -> str:
    seat = match.seats.get(side)
    return "Console" if seat is None else "You" if seat.person_plays and seat.agent else seat.name


def score_text(score: float) -> str:
    return f"{score:z,.0f}" if abs(score) < 1e9 and (score % 1 == 0 or abs(score) >= 1e4) else brief(score)


def draw_scoreboard(painter: Painter, match: Match) -> None:
    box = SCOREBOARD
    painter.panel(box)
    places: dict[Side, float] = {"right": box.centerx}
    if match.env.has_two_scores:
        places = {"left": box.x + box.w / 4, "right": box.right - box.w / 4}
    if match.env.points:
        painter.text(f"to {match.env.points}", box.centerx, box.y + 30, theme.DIM, align="centre")
    names = abridged([player_name(match, side) for side in places], 18)
    for (side, x), name in zip(places.items(), names, strict=True):
        colour = theme.SIDE_COLOURS[side]
        painter.text(name, x, box.y + 7, colour, align="centre", room=box.w / len(places) - 8)
        painter.text(score_text(getattr(match.now, side)), x, box.y + 23, colour, 3, "centre")


def verdict(match: Match, people: Sequence[Side]) -> tuple[str, str]:
    """Who has won a game with two scores, and by how much."""
    now = match.now
    note = f"{now.left:g} : {now.right:g}"
    winner: Side = "left" if now.left > now.right else "right"
    name = "You" if people == [winner] else player_name(match, winner)
    if now.left == now.right or name == "You":
        return "A DRAW" if now.left == now.right else "YOU WIN!", note
    loser = player_name(match, "right" if winner == "left" else "left")
    is_clear = name != loser and font.width(name.upper()) <= 90
    return f"{name if is_clear else winner} wins".upper(), note


def draw_label(painter: Painter, text: str, over: FRect) -> None:
    """At the top, where it hides little."""
    box = FRect(0, 0, font.width(text) + 28, 27)
    box.midtop = over.centerx, over.y + 10
    painter.panel(box, colour=theme.NIGHT)
    painter.text(text, box.centerx, box.y + 10, theme.GOLD, align="centre")


def draw_banner(painter: Painter, text: str, note: str = "", size: int = 3, over: FRect = COURT) -> None:
    y = over.centery - 44
    width = min(max(font.width(text) * size, font.width(note)) + 28, over.w - 20)
    box = FRect(over.centerx - width // 2, y, width, 7 * size + (34 if note else 20))
    painter.panel(box, colour=theme.NIGHT)
    painter.text(text, box.centerx, y + 10, theme.GOLD, size, "centre", box.w - 16)
    painter.text(note, box.centerx, box.bottom - 17, theme.TEXT, align="centre", room=box.w - 16)


def draw_two_player_help(painter: Painter, env: LiveEnv) -> None:
    painter.panel(SIDE_PANEL, "CONTROLS")
    for n, (side, keys) in enumerate(zip(("left", "right"), env.keys_of_two, strict=True)):
        y = SIDE_PANEL.y + 30 + 60 * n
        painter.text(side.upper(), SIDE_PANEL.x + 8, y, theme.SIDE_COLOURS[side], 2)
        painter.paragraph(keys, FRect(SIDE_PANEL.x + 8, y + 22, SIDE_PANEL.w - 16, 30), theme.TEXT)
    painter.paragraph(env.tip, FRect(SIDE_PANEL.x + 8, SIDE_PANEL.y + 160, SIDE_PANEL.w - 16, 40))
