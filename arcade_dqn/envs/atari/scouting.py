"""Finding the player in any game, from its screens alone.

Two minutes of random play are tried twice over, bit by bit, with two different moves of the joystick.
Whatever then differs is under the player's control, and its colour is the player's.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from ale_py import Action, ALEInterface

from arcade_dqn.envs.atari.emulator import SCREEN_WIDTH, Cartridge
from arcade_dqn.envs.atari.scene import Place, Scene, middle_of, pixels_of

TRIALS, FRAMES_A_TRIAL, FRAMES_BETWEEN = 240, 16, 8
COLOURS_TRIED = 8
NEAR = 6  # pixels
DECOY_SHARE = 0.1  # of the trials. A pixel that has the colour so often, with no change near, is a decoy.
SOLID_PIXELS = 30
LEAST_FIT = 0.3


class Trial(NamedTuple):
    screens: tuple[np.ndarray, np.ndarray]  # the last two, since some things show only in every other
    changed: np.ndarray  # the pixels that the other move would have left different
    near_change: np.ndarray


def _grown(pixels: np.ndarray, by: int) -> np.ndarray:
    return cv2.dilate(pixels.view(np.uint8), np.ones((2 * by + 1, 2 * by + 1), np.uint8)) > 0


def _hold(ale: ALEInterface, key: Action, frames: int) -> tuple[np.ndarray, np.ndarray]:
    for _ in range(frames - 1):
        ale.act(key)
    earlier = ale.getScreenRGB()
    ale.act(key)
    return earlier, ale.getScreenRGB()


def _trials(cartridge: Cartridge) -> Iterator[Trial]:
    ale, rng = cartridge.start(), np.random.default_rng(0)
    keys = ale.getMinimalActionSet()
    moves = [key for key in keys if "FIRE" not in key.name]  # a shot is controlled too, but isn't the player
    moves = moves if len(moves) > 1 else keys
    for _ in range(TRIALS):
        if ale.game_over():
            ale.reset_game()
        _hold(ale, keys[rng.integers(len(keys))], FRAMES_BETWEEN)
        fork, (one, other) = ale.cloneState(), rng.choice(len(moves), 2, replace=False)
        untaken = _hold(ale, moves[one], FRAMES_A_TRIAL)
        ale.restoreState(fork)
        screens = _hold(ale, moves[other], FRAMES_A_TRIAL)
        changed = ~pixels_of((0, 0, 0), (screens[0] ^ untaken[0]) | (screens[1] ^ untaken[1]))
        yield Trial(screens, changed, _grown(changed, NEAR))


def _range(sightings: list[tuple[np.ndarray, Trial]]) -> np.ndarray:
    """All of the screen but the decoys, such as a score in the player's colour."""
    idle = np.sum([pixels & ~trial.near_change for pixels, trial in sightings], axis=0)
    allowed = ~_grown(idle > DECOY_SHARE * len(sightings), 1)
    found = [(middle_of(pixels & allowed), trial) for pixels, trial in sightings]
    rows = [place[0] for place, trial in found if place and trial.near_change[place]]
    visits = (abs(np.arange(len(allowed))[:, None] - rows) < NEAR).sum(1)
    allowed[~allowed.all(1) & (visits <= 0.05 * len(sightings))] = False  # a score grows along its row
    return allowed


def _solidity(pixels: np.ndarray, place: Place) -> float:
    """From 0 to 1. A road's edge moves with the joystick too, but is a thin line."""
    rows, columns = (slice(max(0, middle - NEAR), middle + NEAR + 1) for middle in place)
    return min(1.0, pixels[rows, columns].sum() / SOLID_PIXELS)


def _candidate(colour: tuple[int, ...], trials: list[Trial], scenery: np.ndarray) -> tuple[float, Scene]:
    """From 0 to 1, how well this colour points at what the joystick changed."""
    sightings = [(pixels_of(colour, t.screens[0]) | pixels_of(colour, t.screens[1]), t) for t in trials]
    allowed, fit, places = _range(sightings), 0.0, []
    for pixels, trial in sightings:
        if place := middle_of(own := pixels & allowed):
            places.append(place)
            # A short move changes only the player's edges, so a small share counts nearly in full.
            fit += trial.near_change[place] * trial.changed[own].mean() ** 0.25 * _solidity(own, place)
    row, column = np.median(places or [(0, 0)], axis=0).astype(int).tolist()
    return fit / len(trials), Scene(scenery, colour, allowed, (row, column))


@cache
def scout(cartridge: Cartridge) -> Scene:
    trials = list(_trials(cartridge))
    screens = np.array([np.maximum(*trial.screens) for trial in trials[::2]])
    scenery = np.sort(screens, axis=0, kind="stable")[len(screens) // 2].copy()
    trials = [trial for trial in trials if trial.changed.any()]
    seen: Counter[int] = Counter()
    for trial in trials:
        seen.update(np.unique(trial.screens[1][trial.changed] @ [2**16, 2**8, 1]).tolist())
    colours = [tuple(number.to_bytes(3)) for number, _ in seen.most_common(COLOURS_TRIED)]
    nobody = Scene(
        scenery, (0, 0, 0), np.zeros(scenery.shape[:2], bool), (len(scenery) // 2, SCREEN_WIDTH // 2)
    )
    candidates = [(LEAST_FIT, nobody), *(_candidate(colour, trials, scenery) for colour in colours)]
    return max(candidates, key=lambda candidate: candidate[0])[1]
