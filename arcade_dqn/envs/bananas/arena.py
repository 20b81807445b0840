"""The rules, for many arenas at once. A place or a direction is a complex number."""

import numpy as np

ACTIONS = FORWARD, BACK, LEFT, RIGHT = range(4)
ACTION_NAMES = ["ahead", "back", "left", "right"]
EPISODE_STEPS = 300

# Sized so that random play scores about 0, and a good script that sees only the rays 15 to 18.
HALF_SIDE = 12.0
BANANAS = 24
WORTH = np.where(np.arange(BANANAS) < BANANAS // 2, 1.0, -1.0)  # yellow, then blue
MOUTH = 1.0  # a banana this near is eaten
TOP_SPEED = 0.42
GRIP = 0.5  # the share of the way from its velocity to the one it wants that the agent goes in a step
SPARE_PLACES = 64

_THRUST = np.array([TOP_SPEED, -TOP_SPEED, 0, 0])
_TURN = np.exp(1j * np.radians([0, 0, 15, -15]))


class Arenas:
    """All chance lies in `reset`, so an episode can be replayed from any state and its actions."""

    def __init__(self, count: int) -> None:
        self.position, self.velocity, self.heading = (np.ones(count, complex) for _ in range(3))
        self.bananas = np.zeros((count, BANANAS), complex)
        self.spare_places = np.zeros((count, SPARE_PLACES), complex)  # where eaten bananas grow again
        self.eaten, self.steps = np.zeros(count, np.int64), np.zeros(count, np.int64)

    def reset(self, arena: int, rng: np.random.Generator) -> None:
        places = rng.uniform(1 - HALF_SIDE, HALF_SIDE - 1, 2 * (1 + 4 * SPARE_PLACES)).view(complex)
        self.position[arena] = places[0]
        places = places[abs(places - places[0]) > 2 * MOUTH]
        self.bananas[arena], self.spare_places[arena] = places[:BANANAS], places[-SPARE_PLACES:]
        self.heading[arena] = np.exp(2j * np.pi * rng.random())
        self.velocity[arena] = self.eaten[arena] = self.steps[arena] = 0

    def step(self, actions: np.ndarray) -> np.ndarray:
        """Returns each arena's reward."""
        self.heading *= _TURN[actions]
        self.velocity += GRIP * (_THRUST[actions] * self.heading - self.velocity)
        reached = (
            (self.position + self.velocity).view(float).clip(0.5 - HALF_SIDE, HALF_SIDE - 0.5).view(complex)
        )
        self.velocity, self.position = reached - self.position, reached
        self.steps += 1
        eats = abs(self.bananas - self.position[:, None]) < MOUTH
        for arena, banana in np.argwhere(eats).tolist():
            self._regrow(arena, banana)
        return eats @ WORTH

    def _regrow(self, arena: int, banana: int) -> None:
        places = np.roll(self.spare_places[arena], -self.eaten[arena])
        clear = (abs(places - self.position[arena]) > 3 * MOUTH).argmax()
        self.bananas[arena, banana] = places[clear]
        self.eaten[arena] += clear + 1

    def state(self, arena: int) -> dict[str, np.ndarray]:
        return {name: column[arena : arena + 1].copy() for name, column in vars(self).items()}

    def restore(self, arena: int, state: dict[str, np.ndarray]) -> None:
        for name, column in vars(self).items():
            column[arena] = state[name][0]
