"""An arena from above, with the agent's rays."""

from functools import cache

import numpy as np

from arcade_dqn.envs.bananas import senses
from arcade_dqn.envs.bananas.arena import HALF_SIDE, WORTH, Arenas

SIDE, BORDER, SPRITE = 480, 12, 36
SCALE = (SIDE / 2 - BORDER) / HALF_SIDE
FLOORS = np.array([(24, 29, 56), (28, 34, 65)], np.uint8)
RAY_COLOURS = [(190, 160, 50), (60, 100, 220), (84, 94, 146), (48, 56, 100)]
BODY, STALK, WHITE, BLACK = (111, 214, 122), (120, 84, 40), (238, 240, 255), (14, 17, 36)

_ACROSS = np.arange(SPRITE) - (SPRITE - 1) / 2
_SPRITE = _ACROSS - 1j * _ACROSS[:, None]  # each pixel's place, from the sprite's middle


@cache
def _floor() -> np.ndarray:
    tiles = (np.arange(SIDE) - BORDER) * 12 // (SIDE - 2 * BORDER)
    picture = FLOORS[(tiles + tiles[:, None]) % 2]
    is_wall = (tiles < 0) | (tiles >= 12)
    picture[is_wall | is_wall[:, None]] = senses.COLOURS[senses.WALL]
    return picture


@cache
def _banana(number: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """A disc with a bite out of it, at an angle of its own."""
    place = _SPRITE * np.exp(1j * np.sin(7 * number))
    fruit = (abs(place - 5j) < 13) & (abs(place - 13.5j) > 14.5)
    colour = senses.COLOURS[senses.YELLOW if WORTH[number] > 0 else senses.BLUE]
    shade = fruit & (abs(place - 7.5j) > 13)
    return [(fruit, colour), (shade, colour * 0.75), (abs(place - (12 + 5j)) < 2.2, np.array(STALK))]


def _agent(heading: complex) -> list[tuple[np.ndarray, np.ndarray]]:
    place = _SPRITE / heading
    eyes = place.real + 1j * abs(place.imag)
    body = (abs(place) < 13) & (abs(place.imag) > 0.55 * (place.real - 3))
    parts = [(body, BODY), (abs(eyes - (1 + 7j)) < 3.8, WHITE), (abs(eyes - (2.5 + 7j)) < 2, BLACK)]
    return [(mask, np.array(colour)) for mask, colour in parts]


def _pixels(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (SIDE / 2 - places.imag * SCALE).astype(int), (SIDE / 2 + places.real * SCALE).astype(int)


def close_up(path: np.ndarray) -> tuple[slice, slice]:
    """A square of the picture that holds all these places, with room around them."""
    rows, columns = _pixels(path)
    side = min(max(np.ptp(rows), np.ptp(columns), 140) + 100, SIDE)
    top, left = (
        np.clip((along.min() + along.max() - side) // 2, 0, SIDE - side) for along in (rows, columns)
    )
    return slice(top, top + side), slice(left, left + side)


def draw(arenas: Arenas, pixels: bool) -> np.ndarray:
    """The first arena. An agent that sees `pixels` has a ray for each column of its picture."""
    picture, position, heading = _floor().copy(), arenas.position[0], arenas.heading[0]
    rays, hits = (
        (senses.COLUMNS, senses.column_hits(arenas)) if pixels else (senses.RAYS, senses.ray_hits(arenas))
    )
    for ray, kind, distance in zip(rays, hits.kinds[0], hits.distances[0], strict=True):
        rows, columns = _pixels(position + heading * ray * np.arange(0, distance, 0.7 / SCALE))
        picture[rows, columns] = RAY_COLOURS[kind]
        if not pixels:
            picture[rows + 1, columns] = picture[rows, columns + 1] = RAY_COLOURS[kind]
    sprites = [*map(_banana, range(len(WORTH))), _agent(heading)]
    for parts, row, column in zip(sprites, *_pixels(np.append(arenas.bananas[0], position)), strict=True):
        patch = picture[row - SPRITE // 2 : row + SPRITE // 2, column - SPRITE // 2 : column + SPRITE // 2]
        for mask, colour in parts:
            patch[mask] = colour
    return picture
