"""Drawing in canvas units, at the window's real resolution, so that any size looks sharp."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

import numpy as np
import pygame
from pygame import FRect, Rect

from arcade_dqn.app import font, theme
from arcade_dqn.app.theme import Colour

Align = Literal["left", "centre", "right"]
Point = tuple[float, float]
# A stroke that falls between two pixels looks faint, unless each gets more than its share.
_FULLER = np.interp(np.arange(256), [20, 190], [0, 255]).astype(np.uint8)


@lru_cache(maxsize=256)
def _lettering(text: str, colour: Colour, scale: float) -> pygame.Surface:
    small = font.render(text)
    letters = pygame.transform.scale_by(small, math.ceil(scale))
    if small.width and not scale.is_integer():
        # Scaled straight to an odd size, strokes would differ in thickness.
        size = max(1, round(small.width * scale)), max(1, round(small.height * scale))
        letters = pygame.transform.smoothscale(pygame.transform.scale_by(letters, 2), size)
        alpha = pygame.surfarray.pixels_alpha(letters)
        alpha[:] = _FULLER[alpha]
    pygame.surfarray.pixels3d(letters)[:] = colour  # after scaling, or the edges would darken
    return letters


class Painter:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface, self.size = surface, surface.size
        self.scale = max(0.1, min(surface.width / theme.WIDTH, surface.height / theme.HEIGHT))
        self._left = (surface.width - theme.WIDTH * self.scale) // 2
        self._top = (surface.height - theme.HEIGHT * self.scale) // 2
        self.stroke = max(1, round(self.scale))

    def to_window(self, x: float, y: float) -> tuple[int, int]:
        return round(self._left + x * self.scale), round(self._top + y * self.scale)

    def to_canvas(self, x: float, y: float) -> Point:
        return (x - self._left) / self.scale, (y - self._top) / self.scale

    def pixels(self, box: FRect) -> Rect:
        (left, top), (right, bottom) = self.to_window(*box.topleft), self.to_window(*box.bottomright)
        return Rect(left, top, max(1, right - left), max(1, bottom - top))

    @contextmanager
    def within(self, box: FRect) -> Iterator[None]:
        """Whatever is drawn outside it is cut off."""
        self.surface.set_clip(self.pixels(box))
        try:
            yield
        finally:
            self.surface.set_clip(None)

    def fill(self, box: FRect, colour: Colour) -> None:
        self.surface.fill(colour, self.pixels(box).clip(self.surface.get_rect()))

    def outline(self, box: FRect, colour: Colour) -> None:
        pygame.draw.rect(self.surface, colour, self.pixels(box), self.stroke)

    def panel(self, box: FRect, title: str = "", colour: Colour = theme.PANEL) -> None:
        """A box with its corners nicked, as on an old cabinet."""
        self.fill(box.inflate(-2, 0), colour)
        self.fill(FRect(box.x, box.y + 1, 1, box.h - 2), colour)
        self.fill(FRect(box.right - 1, box.y + 1, 1, box.h - 2), colour)
        if title:
            self.text(title, box.x + 8, box.y + 6, theme.DIM, room=box.w - 16)

    def darken(self, box: FRect | None = None) -> None:
        self.surface.fill((90, 90, 110), self.pixels(box) if box else None, pygame.BLEND_RGB_MULT)

    def line(self, points: Sequence[Point], colour: Colour, weight: int = 1) -> None:
        if len(points) > 1:
            corners = [self.to_window(*point) for point in points]
            pygame.draw.lines(self.surface, colour, False, corners, self.stroke * weight)

    def shape(self, points: Sequence[Point], colour: Colour) -> None:
        if len(points) > 2:
            pygame.draw.polygon(self.surface, colour, [self.to_window(*point) for point in points])

    def text(
        self,
        text: str,
        x: float,
        y: float,
        colour: Colour = theme.TEXT,
        size: int = 1,
        align: Align = "left",
        room: float = math.inf,
    ) -> float:
        """Returns the width. Text wider than `room` loses its middle."""
        text = font.shorten(text, room / size)
        width = font.width(text) * size
        left = x - {"left": 0, "centre": width // 2, "right": width}[align]
        self.surface.blit(_lettering(text, colour, float(self.scale * size)), self.to_window(left, y))
        return width

    def paragraph(self, text: str, box: FRect, colour: Colour = theme.DIM, align: Align = "left") -> float:
        """Returns the y below its last line."""
        lines = font.wrap(text, box.w)[: max(1, int(box.h // theme.LINE))]
        x = box.centerx if align == "centre" else box.x
        for n, line in enumerate(lines):
            self.text(line, x, box.y + n * theme.LINE, colour, align=align)
        return box.y + len(lines) * theme.LINE

    def figures(self, figures: Mapping[str, str], box: FRect, top: float) -> None:
        """A row for each: its name on the left of the box, and its figure on the right."""
        for n, (name, figure) in enumerate(figures.items()):
            y = box.y + top + 13 * n
            self.text(name, box.x + 8, y, theme.DIM)
            self.text(figure, box.right - 8, y, align="right")

    def picture(self, rgb: np.ndarray, box: FRect) -> None:
        """A coarse picture keeps its hard pixels."""
        source = pygame.image.frombuffer(np.ascontiguousarray(rgb).data, rgb.shape[1::-1], "RGB")
        place = self.pixels(box)
        if self.surface.get_rect().contains(place):
            scale = pygame.transform.smoothscale if source.width > 200 else pygame.transform.scale
            scale(source.convert(self.surface), place.size, self.surface.subsurface(place))


def fitted(aspect: float, box: FRect) -> FRect:
    """The largest rectangle of this shape in the middle of the box."""
    return FRect(0, 0, aspect, 1).fit(box)
