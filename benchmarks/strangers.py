"""A model against scripted people whom it never met in training.

The sparring partners of self-play chase a goal at a fixed speed. These share no code with them. They
glance at the ball, flying it forward in their heads, then make one smooth reach with the mouse. Whether
they miss a ball is settled by lot.
"""

import argparse
import random
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple, get_args

import arcade_dqn
from arcade_dqn.envs.live import Controls, Level, Side
from arcade_dqn.envs.pong.cartridge import PADDLE_X
from arcade_dqn.envs.pong.live import LivePong
from arcade_dqn.envs.registry import DEFAULT
from arcade_dqn.play.match import Match, Seat

REACH_FRAMES = 14
ROW_OF_BALL = -12  # from the ball's y to the screen row at which the left paddle's middle meets it


class Temper(NamedTuple):
    lag: int  # frames
    misses: float  # by lot; it misjudges about one more ball in a hundred
    aims: tuple[float, float]  # how far from the paddle's middle it meets the ball, in pixels


PEOPLE = {"idle": None, "casual": Temper(18, 1 / 6.5, (0, 4.5)), "sharp": Temper(9, 1 / 30, (6, 6.6))}


class Stranger:
    def __init__(self, temper: Temper, seed: int) -> None:
        self._temper, self._random = temper, random.Random(seed)
        self._sights: deque[tuple[int, int] | None] = deque([None] * (temper.lag + 1), temper.lag + 1)
        self._from = self._to = self._row = 110.0
        self._reached = REACH_FRAMES
        self._offset: float | None = None
        self.balls = 0

    def controls(self, ball: tuple[int, int] | None) -> Controls:
        earlier = self._sights[0]
        self._sights.append(ball)
        sight = self._sights[0]
        if not (earlier and sight and sight[0] < earlier[0]):
            self._offset = None
        elif self._reached >= REACH_FRAMES and sight[0] > 69:
            self._glance(sight, climb=sight[1] - earlier[1])
        self._reached += 1
        done = min(1.0, self._reached / REACH_FRAMES)
        self._row = self._from + (self._to - self._from) * done**3 * (10 - 15 * done + 6 * done**2)
        return Controls(pointer=self._row)

    def _glance(self, ball: tuple[int, int], climb: int) -> None:
        y = ball[1]
        for _ in range(ball[0] - 69):
            y += climb
            climb = abs(climb) if y <= 47 else -abs(climb) if y >= 203 else climb
        if self._offset is None:
            self.balls += 1
            self._offset = self._random.choice((-1, 1)) * self._random.uniform(*self._temper.aims)
            if (
                self._random.random() < self._temper.misses
            ):  # toward the middle, where no wall stops the paddle
                self._offset = self._random.uniform(15, 28) * (1 if y < 125 else -1)
        self._from, self._to, self._reached = self._row, y + ROW_OF_BALL + self._offset, 0


def contest(model: str, name: str, side: Side, points: int, error: float, seed: int) -> str:
    """The model sits on `side`."""
    theirs: Side = "left" if side == "right" else "right"
    agent = Seat("", arcade_dqn.load_agent(model), level=Level("", "", error))
    seats = {side: agent, theirs: Seat("", person_plays=True)}
    match = Match(DEFAULT, seats["right"], seats["left"], points=7, seed=seed)
    match.can_rewind, court = False, match.env
    assert isinstance(court, LivePong)
    temper, resting = PEOPLE[name], random.Random(seed)
    stranger = Stranger(temper, seed) if temper else None
    won = lost = 0.0
    while won + lost < points:
        match.restart()
        idle = Controls(pointer=resting.uniform(42, 186) if won + lost else None)
        for _ in range(108_000):
            if (ball := court.emulator.ball()) and theirs == "right":  # a stranger thinks it is on the left
                ball = sum(PADDLE_X.values()) - ball[0], ball[1]
            match.advance({theirs: stranger.controls(ball) if stranger else idle})
            if match.now.over:
                break
        won, lost = won + getattr(match.now, side), lost + getattr(match.now, theirs)
    missed = f"; it missed one ball in {stranger.balls / max(won, 1):.1f}" if stranger else ""
    share = f"{won:.0f} of {won + lost:.0f} points ({won / (won + lost):.0%})"
    return f"{name}: from the {side}, the model won {share}{missed}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="champion")
    parser.add_argument("--points", type=int, default=100, help="from each side")
    parser.add_argument("--error", type=float, default=0, help="the model's handicap, in pixels")
    parser.add_argument("--against", nargs="+", choices=PEOPLE, default=list(PEOPLE)[::-1])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ProcessPoolExecutor() as processes:
        contests = [
            processes.submit(
                contest, options.model, name, side, options.points, options.error, options.seed + n
            )
            for name in options.against
            for n, side in enumerate(get_args(Side))
        ]
        for result in contests:
            print(result.result(), flush=True)


if __name__ == "__main__":
    main()
