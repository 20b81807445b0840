"""The pictures of the games on the shelf."""

from concurrent.futures import Future
from contextlib import closing, suppress
from functools import lru_cache

import pygame
from pygame import FRect, Surface

from arcade_dqn import paths
from arcade_dqn.app import theme
from arcade_dqn.app.painter import Painter, fitted
from arcade_dqn.app.window import Window
from arcade_dqn.envs.shelf import OWN, Listed
from arcade_dqn.envs.workers import Worker
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.covers import Photographer
from arcade_dqn.settings.environment import GameId

ATARI_WIDTH = 160  # its pixels are wide, so that any such picture fills a television
_taken: dict[GameId, Future[Surface | None]] = {}


def _photograph(game: GameId) -> Surface | None:
    with suppress(ArcadeError), closing(Worker(Photographer)) as worker:  # some games can't draw themselves
        worker.send("take", game)
        return pygame.surfarray.make_surface(worker.receive().swapaxes(0, 1))
    return None


@lru_cache(maxsize=256)
def _bundled(name: str) -> Surface:
    return pygame.image.load(paths.bundled("assets") / "covers" / f"{name}.png")


@lru_cache(maxsize=32)
def _scaled(picture: Surface, size: tuple[int, int]) -> Surface:
    sharp = pygame.transform.scale(picture, size) if picture.width == ATARI_WIDTH < size[0] / 2 else picture
    return pygame.transform.smoothscale(sharp.convert(32), size)


def draw_cover(painter: Painter, window: Window, listed: Listed, box: FRect) -> None:
    picture: Surface | None
    if listed.section != OWN:
        picture = _bundled(listed.name)
    else:
        taken = _taken[listed.id] = _taken.get(listed.id) or window.background.submit(_photograph, listed.id)
        picture = taken.result() if taken.done() and not taken.cancelled() else None
    if picture is None or picture.width != ATARI_WIDTH:
        painter.fill(box, theme.PANEL)
    if picture is None:
        painter.text(listed.title[:1].upper(), box.centerx, box.centery - 14, theme.EDGE, 4, "centre")
        return
    place = box if picture.width == ATARI_WIDTH else fitted(picture.width / picture.height, box)
    size = round(place.w * painter.scale), round(place.h * painter.scale)
    painter.surface.blit(_scaled(picture, size), painter.to_window(*place.topleft))
