"""The arenas as the trainer plays them: one numpy step moves them all."""

from collections.abc import Callable, Sequence

import numpy as np

from arcade_dqn.envs.bananas.arena import ACTIONS, EPISODE_STEPS, Arenas
from arcade_dqn.envs.vector import REST, State, Steps
from arcade_dqn.settings.environment import Rules, View


class BananaEnvs:
    """All games are equally long, so they start and end together."""

    def __init__(
        self, see: Callable[[Arenas], np.ndarray], rules: Rules, view: View, seed: int, indices: Sequence[int]
    ) -> None:
        self._see, self._rules, self._indices = see, rules, indices
        self._length = min(rules.max_episode_steps, EPISODE_STEPS)
        self._arenas, self._rng = Arenas(len(indices)), np.random.default_rng([seed, 0])
        self._arenas.steps[:] = self._length  # so that the first step starts them
        self._actions = np.array(view.actions or ACTIONS)

    def step(self, actions: list[list[int]]) -> Steps:
        chosen, starts = np.array(actions)[:, 0], self._arenas.steps[0] >= self._length
        if starts:
            self._deal()
        playing = chosen != REST
        rewards = np.zeros(len(chosen)) if starts else self._arenas.step(self._actions[chosen]) * playing
        terminal = (rewards != 0) & (self._rules.return_ends == "point")
        over = self._arenas.steps >= self._length
        return Steps(self._see(self._arenas), rewards, terminal, over & playing, starts & playing)

    def _deal(self) -> None:
        """Each process deals all the games and keeps its own, so they don't depend on the workers."""
        dealt = Arenas(self._rules.games)
        for index in range(self._rules.games):
            dealt.reset(index, self._rng)
        for slot, index in enumerate(self._indices):
            self._arenas.restore(slot, dealt.state(index))

    def state(self, rows: list[None]) -> list[State]:
        rng = self._rng.bit_generator.state
        return [{"game": self._arenas.state(slot), "rng": rng} for slot in range(len(rows))]

    def restore(self, states: list[State]) -> None:
        for slot, state in enumerate(states):
            if state["game"]:
                self._rng.bit_generator.state = state["rng"]
                self._arenas.restore(slot, state["game"])

    def close(self) -> None:
        pass
