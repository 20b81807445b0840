"""Small games of the kinds that people write, sound and broken."""

import sys
import time

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete


class Thermostat(gymnasium.Env):
    """Name the warmer of two rooms, ten times. Chance gets 5 right."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    action_space = Discrete(2)
    opened = closed = steps = 0

    def __init__(self, zero=0.0, degree=1.0, prize=1.0, trouble="", render_mode=None):
        self.zero, self.degree, self.prize, self.trouble, self.render_mode = (
            zero,
            degree,
            prize,
            trouble,
            render_mode,
        )
        self.observation_space = Box(-np.inf, np.inf, (3,), np.float64)
        Thermostat.opened += 1

    def look(self):
        self.rooms = self.np_random.permutation(6)[:2]
        return np.array([*self.zero + self.degree * self.rooms, self.zero * self.np_random.random()])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.turns = 0
        return self.look(), {}

    def step(self, action):
        Thermostat.steps += 1
        self.turns += 1
        reward, seen = self.prize * (action == self.rooms.argmax()), self.look()
        trouble = (
            self.trouble if Thermostat.steps % 1000 == 500 or self.trouble in ("chatter", "no end") else ""
        )
        if trouble == "hang":
            print("hanging", file=sys.stderr, flush=True)
            time.sleep(600)
        if trouble == "chatter":
            print("brr")
        seen[1] /= {"bug": "0", "no reading": np.nan}.get(trouble, 1)
        return (
            seen,
            np.inf if trouble == "jackpot" else reward,
            self.turns == 10 and trouble != "no end",
            False,
            {},
        )

    def render(self):
        return self.rooms[None] / 5

    def close(self):
        Thermostat.closed += 1


class ResetsTheOldWay(Thermostat):
    def reset(self, seed=None, options=None):
        return super().reset(seed=seed)[0]


class TakesNoSeed(Thermostat):
    def reset(self):
        return super().reset()[0]


class StepsTheOldWay(Thermostat):
    def step(self, action):
        return *super().step(action)[:3], {}


class Switches(Thermostat):
    """Only the middle switch names a room. The last must be on, or the prize is lost."""

    def __init__(self, binary):
        super().__init__()
        self.action_space = MultiBinary(3) if binary else MultiDiscrete([3, 2, 2], start=[-1, 0, 0])

    def step(self, action):
        assert action in self.action_space
        seen, reward, *rest = super().step(action[1])
        return seen, reward * action[2], *rest


class Buffet(gymnasium.Env):
    """Take two of four dishes, each once, for 1, 2, 4 and 8. Its states are numbered."""

    observation_space, action_space = Discrete(16), Discrete(4)

    def __init__(self, by_info=True):
        self.by_info = by_info
        if not by_info:
            self.action_masks = self.left

    def left(self):
        return np.array([not self.taken >> dish & 1 for dish in range(4)])

    def reset(self, *, seed=None, options=None):
        self.taken = 0
        return 0, {"action_mask": self.left()} if self.by_info else {}

    def step(self, action):
        assert self.left()[action], "that dish is gone"
        self.taken += 1 << action
        reward, info = 1 << action, {"action_mask": self.left()} if self.by_info else {}
        return self.taken, reward, self.left().sum() == 2, False, info


gymnasium.register(
    "BreakoutCatch-v1", "ale_py.env:AtariEnv", kwargs={"game": "breakout", "mode": 8, "difficulty": 1}
)
for game in (Thermostat, ResetsTheOldWay, TakesNoSeed, StepsTheOldWay, Switches, Buffet):
    gymnasium.register(f"{game.__name__}-v0", game)
