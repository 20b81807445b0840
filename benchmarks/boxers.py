"""A Boxing model against scripted people whom it never met in training.

The sparring partners of self-play steer toward a gap on every few frames. These share no code with them.
They look, pick a spot, walk there blind, throw a flurry and look again, all through a person's controls.
"""

import argparse
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple, get_args

import arcade_dqn
from arcade_dqn.envs.boxing.live import LiveBoxing
from arcade_dqn.envs.boxing.ring import Corner, Ring
from arcade_dqn.envs.live import Controls, Level, Side
from arcade_dqn.play.match import Match, Seat


class Temper(NamedTuple):
    thinks: int  # frames from a look to the move
    strides: int  # the most frames that it walks without looking
    errs: float  # pixels by which it is out
    flurry: int  # punches in a row
    knows_the_gap: bool  # that a glove, not the head, must be level with the other's head


PEOPLE = {
    "beginner": Temper(30, 30, 8, 3, False),
    "casual": Temper(18, 20, 5, 2, True),
    "sharp": Temper(9, 10, 2, 1, True),
}


def moves(ring: Ring, corner: Corner, temper: Temper, chance: random.Random) -> Iterator[Controls]:
    while True:
        across, down = ring.way_to_opponent(corner)
        yield from [Controls()] * temper.thinks
        x = across - (20 if across > 0 else -20) + chance.gauss(0, temper.errs)
        y = down - (18 if down > 0 else -18) * temper.knows_the_gap + chance.gauss(0, temper.errs)
        is_near = max(abs(x), abs(y)) < temper.strides
        for frame in range(min(temper.strides, round(max(abs(x), abs(y))))):  # a boxer walks a pixel a frame
            yield Controls((x > frame) - (x < -frame), (y > frame) - (y < -frame))
        yield from ([Controls(fire=True)] * 10 + [Controls()] * 6) * temper.flurry * is_near


def contest(model: str, name: str, side: Side, bouts: int, error: float, seed: int) -> str:
    """The model sits on `side`."""
    theirs: Side = "left" if side == "right" else "right"
    agent = arcade_dqn.load_agent(model)
    seats = {side: Seat("", agent, level=Level("", "", error)), theirs: Seat("", person_plays=True)}
    match, results = Match(agent.game, seats["right"], seats["left"], seed=seed), []
    match.can_rewind = False
    assert isinstance(match.env, LiveBoxing)
    stranger = moves(
        match.env.ring, "white" if theirs == "left" else "black", PEOPLE[name], random.Random(seed)
    )
    for _ in range(bouts):
        match.restart()
        while not match.now.over:
            match.advance({theirs: next(stranger)})
        results.append((getattr(match.now, side), getattr(match.now, theirs)))
    won, (own, others) = (
        sum(a > b for a, b in results),
        (sum(each) / bouts for each in zip(*results, strict=True)),
    )
    return f"{name}: from the {side}, it won {won} of {bouts} bouts, on average {own:.0f} : {others:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="boxing")
    parser.add_argument("--bouts", type=int, default=10, help="from each corner")
    parser.add_argument("--error", type=float, default=0, help="the model's handicap, as a level has it")
    parser.add_argument("--against", nargs="+", choices=PEOPLE, default=list(PEOPLE))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ProcessPoolExecutor() as processes:
        contests = [
            processes.submit(
                contest, options.model, name, side, options.bouts, options.error, options.seed + n
            )
            for name in options.against
            for n, side in enumerate(get_args(Side))
        ]
        for result in contests:
            print(result.result(), flush=True)


if __name__ == "__main__":
    main()
