"""The panel beside the game: what the agent wants, expects and sees."""

import numpy as np
from pygame import FRect

from arcade_dqn.agents.agent import Agent
from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.play.match import ESTIMATES_KEPT, Match

MOST_ACTIONS_SHOWN = 4


def draw_mind(painter: Painter, box: FRect, match: Match, agent: Agent) -> None:
    estimates = np.array(match.now.estimates)
    reach = float(max(1, abs(estimates).max(initial=0), abs(agent.q_values).max()))  # FRect takes no float32
    height = (box.h - 12) // 3
    wants, expects, sees = (FRect(box.x, box.y + n * (height + 6), box.w, height) for n in range(3))
    _q_values(painter, wants, match, agent, reach)
    _estimates(painter, expects, estimates / reach, agent)
    _frames(painter, sees, agent)


def _q_values(painter: Painter, box: FRect, match: Match, agent: Agent, reach: float) -> None:
    painter.panel(box, "Q-VALUE OF EACH ACTION")
    names = [match.env.action_names[action] for action in agent.card.actions]
    columns = 1 if len(names) <= MOST_ACTIONS_SHOWN else 2
    shown = sorted(np.argsort(-agent.q_values, kind="stable")[: MOST_ACTIONS_SHOWN * columns])
    rows = -(-len(shown) // columns)
    width, pitch = (box.w - 8) / columns, (box.h - 24) // rows
    for place, action in enumerate(shown):
        x, y = box.x + 8 + place // rows * width, box.y + 22 + place % rows * pitch
        q, colour = float(agent.q_values[action]), theme.GOLD if action == agent.choice else theme.DIM
        painter.text(names[action], x, y + 1, colour, room=width - 42)
        painter.text(f"{q:+.2f}", x + width - 8, y + 1, colour, align="right")
        if columns == 1:
            bar = FRect(x + 42, y, width - 86, 9)
            painter.fill(bar, theme.NIGHT)
            length = abs(q) / reach * bar.w / 2
            painter.fill(
                FRect(bar.centerx - (length if q < 0 else 0), y + 1, length, 7),
                colour if action == agent.choice else theme.EDGE,
            )
            painter.fill(FRect(bar.centerx, y - 1, 0.5, 11), theme.DIM)


def _estimates(painter: Painter, box: FRect, estimates: np.ndarray, agent: Agent) -> None:
    by_point = agent.card.training.settings.get("return_ends") == "point"
    painter.panel(box, "WILL IT WIN THIS RALLY?" if by_point else "REWARD THAT IT EXPECTS")
    plot = FRect(box.x + 26, box.y + 20, box.w - 34, box.h - 27)
    painter.fill(plot, theme.NIGHT)
    painter.fill(FRect(plot.x, plot.centery, plot.w, 0.5), theme.EDGE)
    painter.text("yes" if by_point else "+", box.x + 8, plot.y, theme.GREEN)
    painter.text("no" if by_point else "-", box.x + 8, plot.bottom - 8, theme.ORANGE)
    xs = plot.x + np.arange(len(estimates)) / ESTIMATES_KEPT * plot.w
    points = list(zip(xs.tolist(), (plot.centery - estimates * (plot.h / 2 - 1)).tolist(), strict=True))
    painter.line(points[::-4], theme.CYAN)


def _frames(painter: Painter, box: FRect, agent: Agent) -> None:
    shape = agent.card.frame_shape
    unit = "NUMBERS" if len(shape) == 1 else "PIXELS"
    painter.panel(box, f"WHAT IT SEES: {'×'.join(map(str, shape[:-3:-1]))} {unit}")
    if agent.history is None:
        return
    if len(shape) == 3:
        colours = agent.history.frames[0, -1].transpose(1, 2, 0)
        place = fitted(shape[2] / shape[1], FRect(box.x + 8, box.y + 20, box.w - 16, box.h - 26))
        painter.picture(colours[:, :, :3] if shape[0] > 1 else colours.repeat(3, axis=2), place)
        return
    frames = agent.history.frames[0, -4:].astype(np.float32)
    if frames.ndim == 2:  # numbers are drawn as a square of shades
        side = int(np.ceil(frames.shape[1] ** 0.5))
        frames = abs(np.pad(frames, ((0, 0), (0, side * side - frames.shape[1])))).reshape(-1, side, side)
    shades = (frames * (255 / max(float(frames.max()), 1e-6))).astype(np.uint8)
    size = min(box.h - 26, (box.w - 16) // 4 - 4)
    for n, shade in enumerate(shades):
        place = FRect(box.x + 10 + n * ((box.w - 16) // 4), box.y + 20, size, size)
        painter.picture(np.repeat(shade[:, :, None], 3, axis=2), place)
        painter.outline(place.inflate(2, 2), theme.CYAN if n == len(shades) - 1 else theme.RAISED)
