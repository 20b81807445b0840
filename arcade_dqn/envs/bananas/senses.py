"""What the agent sees of its arena: 37 numbers from 7 rays, or a first-person picture."""

from typing import NamedTuple

import numpy as np

from arcade_dqn.envs.bananas.arena import HALF_SIDE, TOP_SPEED, WORTH, Arenas

YELLOW, BLUE, WALL, NOTHING = range(4)
RAYS = np.exp(1j * np.radians(np.array([20, 45, 70, 90, 110, 135, 160]) - 90))  # from right to left
REACH = 12.0
RAY_WIDTH = 0.8  # a ray meets a banana that is this near to its line

PICTURE_ROWS, PICTURE_COLUMNS = 12, 32
COLUMNS = np.exp(1j * np.radians(np.linspace(65, -65, PICTURE_COLUMNS)))
HORIZON = 2.0  # rows from the top
FOCUS = 14.0  # the floor at distance d is FOCUS / d rows below the horizon
BANANA_WIDTH = 0.5
COLOURS = np.array([(255, 214, 50), (60, 110, 255), (70, 78, 120), (14, 17, 36)], np.uint8)


class Hits(NamedTuple):
    """For each arena and ray."""

    kinds: np.ndarray
    distances: np.ndarray
    wall_distances: np.ndarray


def cast(arenas: Arenas, rays: np.ndarray, width: float, reach: float) -> Hits:
    directions = arenas.heading[:, None] * rays
    # Dividing by a direction turns the world until that ray lies along the real axis.
    seen = (arenas.bananas - arenas.position[:, None])[:, None, :] * directions.conj()[:, :, None]
    along = np.where((seen.real > 0) & (abs(seen.imag) < width), seen.real, np.inf)
    nearest, distances = along.argmin(2), along.min(2)

    parts = directions.view(float).reshape(*directions.shape, 2)
    room = HALF_SIDE - np.sign(parts) * arenas.position.view(float).reshape(-1, 1, 2)
    walls = (room / np.maximum(abs(parts), 1e-9)).min(2)

    kinds = np.where(distances < walls, np.where(WORTH[nearest] > 0, YELLOW, BLUE), WALL)
    distances = np.minimum(distances, walls)
    return Hits(np.where(distances < reach, kinds, NOTHING), np.minimum(distances, reach), walls)


def ray_hits(arenas: Arenas) -> Hits:
    return cast(arenas, RAYS, RAY_WIDTH, REACH)


def column_hits(arenas: Arenas) -> Hits:
    return cast(arenas, COLUMNS, BANANA_WIDTH, np.inf)


def numbers(arenas: Arenas) -> np.ndarray:
    """For each ray: flags for yellow, blue, wall and nothing, and the distance. Then the two velocities."""
    hits = ray_hits(arenas)
    rays = np.dstack([np.eye(4)[hits.kinds], hits.distances / REACH]).reshape(len(hits.kinds), -1)
    velocity = (arenas.velocity * arenas.heading.conj() / TOP_SPEED).view(float).reshape(-1, 2)
    return np.hstack([rays, velocity.clip(-1, 1)]).astype(np.float32)


def pictures(arenas: Arenas) -> np.ndarray:
    """Each column shows the wall, and the nearest banana in front of it. Nearer is lower and larger."""
    hits = column_hits(arenas)
    rows = np.arange(PICTURE_ROWS)[:, None] + 0.5
    wall_foot = HORIZON + FOCUS / hits.wall_distances[:, None]
    foot = HORIZON + FOCUS / np.maximum(hits.distances[:, None], 0.8)
    top = HORIZON + 0.35 * (foot - HORIZON)
    kinds = np.where(rows < wall_foot, WALL, NOTHING)
    is_banana = (hits.kinds[:, None] < WALL) & (rows > top - 0.5) & (rows < foot + 0.5)
    return COLOURS.take(np.where(is_banana, hits.kinds[:, None], kinds), axis=0)
