"""The arcade's own pixel type. assets/font.txt has a line for each letter: the letter, then its rows."""

from functools import cache, lru_cache

import pygame

from arcade_dqn.paths import bundled

HEIGHT, CAPITAL_HEIGHT, SPACE = 9, 7, 2
_INK = (255, 255, 255, 255)


@cache
def _drawings() -> dict[str, list[str]]:
    lines = (bundled("assets") / "font.txt").read_text(encoding="utf-8").splitlines()
    return {line[0]: line[2:].split() for line in lines} | {" ": ["." * SPACE]}


@lru_cache(maxsize=1024)
def _glyph(letter: str) -> pygame.Surface:
    if letter not in _drawings():  # file names come in every script
        drawn = pygame.font.Font(None, 14).render(letter if letter.isprintable() else "?", False, _INK)
        glyph = pygame.Surface((drawn.width, HEIGHT), pygame.SRCALPHA)
        glyph.blit(drawn, (0, -1))
        return glyph
    rows = _drawings()[letter]
    glyph = pygame.Surface((len(rows[0]), HEIGHT), pygame.SRCALPHA)
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark == "#":
                glyph.set_at((x, y), _INK)
    return glyph


@lru_cache(maxsize=1024)
def width(text: str) -> int:
    return max(0, sum(_glyph(letter).width + 1 for letter in text) - 1)


def render(text: str) -> pygame.Surface:
    surface = pygame.Surface((width(text), HEIGHT), pygame.SRCALPHA)
    x = 0
    for glyph in map(_glyph, text):
        surface.blit(glyph, (x, 0))
        x += glyph.width + 1
    return surface


def _letters_that_fit(text: str, room: float) -> int:
    for count, letter in enumerate(text):
        room -= _glyph(letter).width + 1
        if room < -1:
            return count
    return len(text)


def shorten(text: str, room: float) -> str:
    """Names differ most at their ends: in a time, or a seed."""
    if width(text) <= room:
        return text
    head = text[: _letters_that_fit(text, room * 0.4)] + "..."
    return head + text[len(text) - _letters_that_fit(text[::-1], room - width(head) - 1) :]


@lru_cache(maxsize=64)
def wrap(text: str, room: float) -> list[str]:
    lines = []
    while text:
        fits = max(1, _letters_that_fit(text, room))
        end = fits if fits == len(text) or " " not in text[1 : fits + 1] else text.rindex(" ", 0, fits + 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
