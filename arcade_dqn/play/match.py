"""A game that is played frame by frame for people to see, and that can run backwards.

Watching, taking over and playing are all this, with different things in the seats.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from arcade_dqn.agents.agent import Agent
from arcade_dqn.agents.protocols import Policy
from arcade_dqn.envs.game import Game
from arcade_dqn.envs.history import History
from arcade_dqn.envs.live import FRAMES_A_SECOND, Controls, Decision, Level, Side
from arcade_dqn.errors import ArcadeError
from arcade_dqn.play.guest import Guest
from arcade_dqn.runs.model_file import ModelCard

REWIND_FRAMES = 10 * FRAMES_A_SECOND
ESTIMATES_KEPT = 600


@dataclass
class Seat:
    """For an agent, a person, or both in turns. While a person plays, the agent goes on watching."""

    name: str
    agent: Agent | None = None
    person_plays: bool = False
    level: Level | None = None
    guest: Guest | None = None  # in place of an agent of ours

    def __post_init__(self) -> None:
        if self.agent:
            self.agent = self.agent.clone()  # one agent may be given two seats
            self.agent.reset()


class Moment(NamedTuple):
    """What is seen of one frame."""

    screen: np.ndarray
    left: float = 0  # the scores; a game for one has only the right
    right: float = 0
    over: bool = False
    estimates: tuple[float, ...] = ()  # the featured agent's best Q on each frame of this rally
    frame: int = 0


def check_can_share(game: Game, card: ModelCard, other: Game | None = None) -> None:
    """Raises unless this model can take a seat in a game for two."""
    if not game.has_second_seat(card.view):
        raise ArcadeError(
            f"A match needs a game for two, seen as pixels. Use `watch` for this {game.id} model."
        )
    if other and other.id.env != game.id.env:
        raise ArcadeError(f"One model plays {game.id}, and the other {other.id}.")


class Match:
    """With no left seat, the console plays there, if the game has one."""

    def __init__(
        self, game: Game, right: Seat, left: Seat | None = None, points: int = 0, seed: int | None = None
    ) -> None:
        self.seats: dict[Side, Seat] = {"left": left, "right": right} if left else {"right": right}
        for seat in self.seats.values():
            if left and seat.agent:
                check_can_share(seat.agent.game, seat.agent.card, game)
        self.game, self.env = game, game.live(left is not None, points)
        self.can_rewind, self._frames_owed, self.rng = self.env.can_rewind, 0.0, np.random.default_rng(seed)
        try:
            self.restart()
        except ArcadeError:
            self.close()
            raise

    @classmethod
    def solo(
        cls, agent: Agent, name: str = "", seed: int | None = None, person_plays: bool = False
    ) -> "Match":
        """The agent at the game that it was trained on."""
        return cls(agent.game, Seat(name, agent, person_plays), seed=seed)

    def restart(self) -> None:
        for seat in self.seats.values():
            if seat.agent:
                seat.agent.reset()
            if seat.guest:
                seat.guest.reset()
        self.env.reset(self.rng)
        self.now = Moment(self._screen())
        self.was_rewound = self._rally_ended = False
        self._past: deque[tuple[Moment, Any, dict[Side, Agent]]] = deque(maxlen=REWIND_FRAMES)

    def _screen(self) -> np.ndarray:
        if not (agent := self.seats["right"].agent):
            return self.env.render(None)
        return self.env.render(_Values(agent.policy, agent.card, len(self.env.action_names)))

    @property
    def featured(self) -> Seat | None:
        """The seat whose agent's mind is shown: the right one, unless only the left agent is playing."""
        minded = [seat for _, seat in sorted(self.seats.items(), reverse=True) if seat.agent]
        return min(minded, key=lambda seat: seat.person_plays, default=None)

    def is_mirrored(self, seat: Seat | None) -> bool:
        return any(seat is each and side == self.env.mirrored for side, each in self.seats.items())

    def frames_due(self, speed: float = 1) -> int:
        """How many frames to play in this sixtieth of a second."""
        self._frames_owed += speed * self.env.frames_a_second / FRAMES_A_SECOND
        frames, self._frames_owed = divmod(self._frames_owed, 1)
        return int(frames)

    def advance(self, controls: Mapping[Side, Controls]) -> None:
        held = {
            side: controls.get(side, Controls()) for side, seat in self.seats.items() if seat.person_plays
        }
        if self.now.over or any(map(self.env.waits_for, held.values())):
            return
        agents = {side: seat.agent for side, seat in self.seats.items() if seat.agent}
        if self.can_rewind:
            memories = {side: agent.clone() for side, agent in agents.items()}
            self._past.append((self.now, self.env.save(), memories))
        moves: dict[Side, Decision | Controls] = {}
        for side, agent in agents.items():
            observation = self.env.observe(side, agent.card.view.observation == "ram", self.seats[side].level)
            moves[side] = Decision(agent.act_unchecked(observation, self.env.info))
        for side, seat in self.seats.items():
            if seat.guest:
                moves[side] = Decision(seat.guest.act(self.env.observe(side, False), self.env.info))
        tick = self.env.step(moves | held)
        for side in agents.keys() & tick.overruled.keys():
            agents[side].overruled(tick.overruled[side])

        estimates = () if self._rally_ended else self.now.estimates[1 - ESTIMATES_KEPT :]
        if self.featured and (minded := self.featured.agent):
            estimates = (*estimates, float(minded.q_values[minded.choice]))
        self._rally_ended = bool(self.env.points) and any(tick.rewards.values())
        left, right = self.now.left + tick.rewards.get("left", 0), self.now.right + tick.rewards["right"]
        self.now = Moment(self._screen(), left, right, tick.over, estimates, self.now.frame + 1)

    def rewind(self) -> bool:
        """Go back one frame, if there is one left. Who holds the controls stays as it is now."""
        if not self._past:
            return False
        self.now, saved, agents = self._past.pop()
        self.env.restore(saved)
        for side, agent in agents.items():
            self.seats[side].agent = agent
        self.was_rewound, self._rally_ended = True, False
        return True

    @property
    def rewind_left(self) -> float:
        return len(self._past) / REWIND_FRAMES

    def close(self) -> None:
        self.env.close()


@dataclass
class _Values:
    """Equal for one model, so that a drawing of its values can be kept."""

    policy: Policy
    card: ModelCard
    action_count: int

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        q = np.full((len(frames), self.action_count), np.nan)
        q[:, self.card.actions] = self.policy.q_values(History.begin(self.card.view, frames))
        return q
