"""The Pong cartridge, with paddles that an agent can push or a person can place.

ale-py has no second player and no analogue position, so both are written into the cartridge's RAM.
docs/design.md lists what each cell means.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, Self

from ale_py import Action, ALEInterface, ALEState

from arcade_dqn.envs.live import Side

BALL_X, BALL_Y, BALL_SPEED_X = 49, 54, 58
PADDLE_AT = {"left": 50, "right": 51}
PADDLE_READING = {"left": 59, "right": 60}
SERVE_STATE, SERVING_SIDE, VARIATION = 12, 18, 22
# The cartridge takes the ball away for good when this cell runs over, after 18 minutes of one game.
TIMER, FRAMES_UNTIL_ASLEEP = 9, 65_208
SCORE = (13, 14)  # left and right
TWO_PLAYERS, RIGHT_SERVES, RIGHTWARD = 2, 1, 255

# Positions are in the cartridge's own units: a paddle's top or the ball, one unit to a pixel.
HIGHEST, LOWEST, START = 38, 203, 109
PADDLE_HEIGHT, BALL_HEIGHT = 16, 4
BALL_TOP, BALL_BOTTOM = 47, 204
PADDLE_X = {"left": 69, "right": 187}
SCREEN_ROW_OFFSET = 15  # screen row = position - this
POINTS_TO_WIN = 21

# A held key turns the console's dial at this rate, and the dial turns on past the top of the court.
DIAL_SPEED, DIAL_RANGE = 5.75, (14.0, 205.0)


class Push(IntEnum):
    """A key held for one frame, as an agent plays."""

    UP = -1
    NONE = 0
    DOWN = 1


class Place(NamedTuple):
    """An exact position, as a person plays."""

    position: float


Move = Push | Place

# Pong's six actions are NOOP, FIRE, RIGHT, LEFT, RIGHTFIRE and LEFTFIRE.
PUSH_OF_ACTION = (Push.NONE, Push.NONE, Push.UP, Push.DOWN, Push.UP, Push.DOWN)
_KEYS = {
    Push.NONE: (Action.NOOP, Action.FIRE),
    Push.UP: (Action.RIGHT, Action.RIGHTFIRE),
    Push.DOWN: (Action.LEFT, Action.LEFTFIRE),
}


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


@dataclass
class Paddle:
    """The console's paddle in software: a dial, and a position that coasts after it."""

    dial: float = START + 0.5
    position: float = START

    def move(self, move: Move, reads_dial: bool) -> None:
        if isinstance(move, Place):
            self.dial = self.position = clamp(move.position, HIGHEST, LOWEST)
            return
        if reads_dial:
            self.position = (self.position + clamp(self.dial, HIGHEST, LOWEST)) // 2
        self.dial = clamp(self.dial + move * DIAL_SPEED, *DIAL_RANGE)


@dataclass
class Court:
    """What is known of a game beside the emulator's own state."""

    left: Paddle
    right: Paddle
    real_dial: float  # where the emulator's right dial is
    frame: int = 0
    serve_rightward: bool = False

    def copy(self) -> Self:
        return replace(self, left=replace(self.left), right=replace(self.right))


class PongEmulator:
    def __init__(self, ale: ALEInterface) -> None:
        self.ale = ale
        self.reset(two_players=False)

    def reset(self, two_players: bool) -> None:
        self.ale.reset_game()
        self.two_players = two_players
        self.court = Court(Paddle(), Paddle(), Paddle().dial)
        if two_players:
            self.ale.setRAM(VARIATION, TWO_PLAYERS)

    def advance(self, left: Move, right: Move) -> int:
        """Play one frame. Returns 1 if the right side scored, -1 if the left did."""
        court = self.court
        reads_dial = court.frame % 2 == 1
        court.frame += 1
        if court.frame % 256 == 0:
            self.ale.setRAM(TIMER, 1)  # a match may last as long as it takes
        fire = False
        if self.two_players:
            court.left.move(left, reads_dial)
            self.ale.setRAM(PADDLE_READING["left"], round(court.left.position))
            fire = self._serve()
        push, strength = self._steer_right(right, reads_dial)
        point = int(self.ale.act(_KEYS[push][fire], strength))
        if point:
            court.serve_rightward = point < 0
        return point

    def _steer_right(self, move: Move, reads_dial: bool) -> tuple[Push, float]:
        """The key to hold, and how hard, so that the emulator's dial follows ours.

        While the two differ the paddle is held in place through RAM. That is why an agent can take
        the paddle back from a person without a jump.
        """
        court = self.court
        in_step = isinstance(move, Push) and abs(court.real_dial - court.right.dial) < 0.01
        court.right.move(move, reads_dial)
        if in_step and isinstance(move, Push):
            court.real_dial = court.right.dial
            return move, 1.0
        self.ale.setRAM(PADDLE_READING["right"], round(court.right.position))
        turn = clamp(court.right.dial - court.real_dial, -DIAL_SPEED, DIAL_SPEED)
        court.real_dial += turn
        return Push((turn > 0) - (turn < 0)), abs(turn) / DIAL_SPEED

    def _serve(self) -> bool:
        """Keep serves coming, to whoever lost the point. Returns whether to press the button.

        The left button can't be pressed, so the right one always serves, and the ball is turned round.
        """
        if self.ale.getRAM()[SERVE_STATE] & 0xF0 == 0:
            self.ale.setRAM(SERVING_SIDE, RIGHT_SERVES)
            return True
        if self.court.serve_rightward:
            self.ale.setRAM(BALL_SPEED_X, RIGHTWARD)
            self.court.serve_rightward = False
        return False

    def ball(self) -> tuple[int, int] | None:
        """The ball's x and y, or None between points."""
        ram = self.ale.getRAM()
        return (int(ram[BALL_X]), int(ram[BALL_Y])) if ram[BALL_Y] else None

    def ball_distance(self, side: Side) -> int | None:
        """How far a ball that is flying toward this side still has to go."""
        ram = self.ale.getRAM()
        if not ram[BALL_Y] or side != ("left" if ram[BALL_SPEED_X] < 128 else "right"):
            return None
        return (int(ram[BALL_X]) - PADDLE_X[side]) * (1 if side == "left" else -1)

    def paddle(self, side: Side) -> int:
        return int(self.ale.getRAM()[PADDLE_AT[side]])

    def save(self) -> tuple[ALEState, Court]:
        return self.ale.cloneState(), self.court.copy()

    def restore(self, saved: tuple[ALEState, Court]) -> None:
        self.ale.restoreState(saved[0])
        self.court = saved[1].copy()
