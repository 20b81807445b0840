"""The panel beside the game: what the agent wants, expects and sees."""

import math

import numpy as np
from pygame import FRect

from arcade_dqn.agents.agent import Agent
from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.envs.atari import fovea
from arcade_dqn.play.match import ESTIMATES_KEPT, Match
from arcade_dqn.runs.words import brief

MOST_ROWS, MOST_FRAMES = 4, 4
NUMBER_WIDTH = 38
ARROWS, GOOD = ("↖↑↗", "←·→", "↙↓↘"), (30, 110, 130)


def draw_mind(painter: Painter, box: FRect, match: Match, agent: Agent) -> None:
    height = (box.h - 12) // 3
    wants, expects, sees = (FRect(box.x, box.y + n * (height + 6), box.w, height) for n in range(3))
    draw_q_values(painter, wants, match, agent)
    _draw_estimates(painter, expects, match)
    _draw_frames(painter, sees, agent)


def bar_lengths(q_values: np.ndarray) -> tuple[np.ndarray, float]:
    """From 0 to 1, and the round gap that a whole bar spans. From zero, all would look the same."""
    if not (spread := float(np.ptp(q_values))):
        return np.zeros(len(q_values)), 0
    power = 10.0 ** math.floor(math.log10(spread))
    span = next(power * factor for factor in (2, 5, 10, 20) if power * factor > spread)
    return 1 - (q_values.max() - q_values) / span, span


def _number(q: float) -> str:
    """Trailing zeros stay, or the digits would jump about."""
    return f"{q:.{3 if abs(q) < 10 else 2 if abs(q) < 100 else 1}f}" if 0.01 <= abs(q) < 1000 else brief(q)


def draw_q_values(painter: Painter, box: FRect, match: Match, agent: Agent) -> None:
    q_values, masks = agent.q_values.astype(float), agent.history.masks if agent.history else None
    allowed = np.isfinite(q_values) & (True if masks is None else masks[0])
    lengths, span = np.zeros(len(q_values)), 0.0
    if allowed.any():
        lengths[allowed], span = bar_lengths(q_values[allowed])
    names = [match.env.action_names[action] for action in agent.card.actions]
    if match.is_mirrored(match.featured):
        names = [
            name.replace("left", "right") if "left" in name else name.replace("right", "left")
            for name in names
        ]
    if len(names) > 2 * MOST_ROWS and match.game.has_a_joystick:
        return _draw_joystick(painter, box, names, q_values, lengths, agent.choice)
    shown = sorted(np.lexsort((-q_values, ~allowed))[: 2 * MOST_ROWS])
    painter.panel(box, "Q-VALUES" if len(shown) == len(q_values) else f"BEST {len(shown)} Q-VALUES")
    if span:
        painter.text(f"a bar spans {brief(span)}", box.right - 8, box.y + 6, theme.DIM, align="right")
    columns = 1 if len(shown) <= MOST_ROWS else 2
    rows = -(-len(shown) // columns)
    width, pitch = (box.w - 8) / columns - 8, (box.h - 22) // rows
    for place, action in enumerate(shown):
        x, y = box.x + 8 + place // rows * (width + 8), box.y + 20 + place % rows * pitch
        colour = theme.EDGE if not allowed[action] else theme.GOLD if action == agent.choice else theme.DIM
        painter.text(names[action], x, y, colour, room=min(56, width - NUMBER_WIDTH))
        if not allowed[action]:
            painter.text("masked", x + width, y, colour, align="right")
            continue
        painter.text(_number(q_values[action]), x + width, y, colour, align="right")
        bar = FRect(x + 58, y, width - 60 - NUMBER_WIDTH, 7) if columns == 1 else FRect(x, y + 9, width, 2)
        painter.fill(bar, theme.NIGHT)
        painter.fill(FRect(bar.x, bar.y, bar.w * float(lengths[action]), bar.h), colour)


def _draw_joystick(
    painter: Painter, box: FRect, names: list[str], q_values: np.ndarray, lengths: np.ndarray, choice: int
) -> None:
    """A cell for each position of the stick: the left nine without FIRE, and the right nine with it."""
    painter.panel(box, "Q-VALUES")
    painter.text(names[choice], box.right - 8, box.y + 6, theme.GOLD, align="right")
    pads = ("move", "move and fire") if any("fire" in name for name in names) else ("move",)
    width, height = (box.w - 22) // (3 * len(pads)), (box.h - 32) // 3
    for pad, label in enumerate(pads):
        painter.text(
            label, box.x + 8 + pad * (3 * width + 8) + 1.5 * width, box.bottom - 11, theme.DIM, align="centre"
        )
    for action, name in enumerate(names):
        x, y = 1 + ("right" in name) - ("left" in name), 1 + ("down" in name) - ("up" in name)
        left = box.x + 8 + x * width + ("fire" in name) * (3 * width + 8)
        cell = FRect(left, box.y + 18 + y * height, width - 1, height - 1)
        red, green, blue = np.average(
            [theme.NIGHT, GOOD], 0, [1 - lengths[action] ** 2, lengths[action] ** 2]
        )
        painter.fill(cell, theme.GOLD if action == choice else (int(red), int(green), int(blue)))
        ink = theme.NIGHT if action == choice else theme.TEXT
        painter.text(ARROWS[y][x], cell.x + width // 8, cell.centery - 4, ink, align="centre")
        q = q_values[action]
        number = f"{q:z.{2 if abs(q) < 9.99 else 1 if abs(q) < 99.9 else 0}f}" if abs(q) < 1000 else brief(q)
        painter.text(
            number.replace("-0.", "-."), cell.right - width // 24, cell.centery - 4, ink, align="right"
        )


def _draw_estimates(painter: Painter, box: FRect, match: Match) -> None:
    painter.panel(box, "BEST Q-VALUE IN THIS RALLY" if match.env.points else "BEST Q-VALUE OVER TIME")
    plot = FRect(box.x + 8 + NUMBER_WIDTH, box.y + 20, box.w - 16 - NUMBER_WIDTH, box.h - 27)
    painter.fill(plot, theme.NIGHT)
    estimates = np.nan_to_num(match.now.estimates, posinf=0, neginf=0)
    ends = [*estimates, -1, 1] if match.env.points else estimates  # a point lost, and a point won
    low, high = float(min(ends, default=0)), float(max(ends, default=0))
    painter.text(brief(high), plot.x - 3, plot.y, theme.DIM, align="right")
    painter.text(brief(low), plot.x - 3, plot.bottom - 8, theme.DIM, align="right")
    if low < 0 < high:
        painter.fill(FRect(plot.x, plot.y + plot.h * high / (high - low), plot.w, 0.5), theme.EDGE)
    length = max(len(estimates), min(ESTIMATES_KEPT, 10 * match.env.frames_a_second))
    xs = plot.x + np.arange(len(estimates)) / length * plot.w
    ys = plot.bottom - 1 - (estimates - low) / (high - low or 1) * (plot.h - 2)
    points = list(zip(xs.tolist(), ys.tolist(), strict=True))
    painter.line(points[:: -1 - int(length // 200)], theme.CYAN)


def as_pictures(frames: np.ndarray) -> np.ndarray:
    """The latest of an agent's frames in RGB. Planes are colours if they come in threes."""
    if frames.dtype == np.int8:  # only a fovea's are signed
        if frames.shape[1] < fovea.PLANES:  # it has no plane for change
            return fovea.as_pictures(np.insert(frames[-1], fovea.CHANGE, 0, axis=0))[1:]
        return fovea.as_pictures(frames[-1])
    if frames.ndim == 4 and frames.shape[1] % 3 == 0:
        return frames.reshape(-1, 3, *frames.shape[2:])[-MOST_FRAMES:].transpose(0, 2, 3, 1)
    if frames.ndim == 2:  # numbers are drawn as a square of shades
        side = math.ceil(frames.shape[1] ** 0.5)
        frames = np.pad(frames, ((0, 0), (0, side * side - frames.shape[1]))).reshape(-1, side, side)
    planes = abs(frames.reshape(-1, *frames.shape[-2:])[-MOST_FRAMES:].astype(float))
    return (planes * 255 / (planes.max() or 1)).astype(np.uint8)[..., None].repeat(3, axis=3)


def _draw_frames(painter: Painter, box: FRect, agent: Agent) -> None:
    shape = agent.card.frame_shape
    unit = "NUMBERS" if len(shape) == 1 else "PIXELS"
    painter.panel(box, f"WHAT IT SEES: {'×'.join(map(str, shape[::-1]))} {unit}")
    if agent.history is None:
        return
    pictures = as_pictures(agent.history.frames[0])
    width, aspect = (box.w - 16) // len(pictures), shape[2] / shape[1] if len(shape) == 3 else 1
    for n, picture in enumerate(pictures):
        place = fitted(aspect, FRect(box.x + 10 + n * width, box.y + 20, width - 4, box.h - 27))
        painter.picture(picture, place)
        painter.outline(place.inflate(2, 2), theme.CYAN if n == len(pictures) - 1 else theme.RAISED)
