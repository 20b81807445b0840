"""What the agent expected, beside what really followed. A sound Q-value is the mean of that return."""

from dataclasses import dataclass

import numpy as np

from arcade_dqn.envs.vector import Steps

GAMES_FOLLOWED = 8  # all of them would slow a small game


@dataclass(slots=True)
class _Sums:
    """Over the states of one game, since its return last ended."""

    states: int = 0
    q: float = 0.0
    returns: float = 0.0
    rewards: float = 0.0
    reach: float = 0.0  # 1 + γ + γ² + ...: how much the next reward adds to all their returns


class Returns:
    def __init__(self, games: int) -> None:
        self._open, self._closed = [_Sums() for _ in range(min(games, GAMES_FOLLOWED))], _Sums()
        self.largest_reward = 0.0

    def note(self, q_values: np.ndarray, masks: np.ndarray | None, steps: Steps, gamma: float) -> None:
        """The Q-values before a step, and what that step led to."""
        rewards = steps.rewards.tolist()
        self.largest_reward = max(self.largest_reward, max(rewards), -min(rewards))
        q_values = (q_values if masks is None else np.where(masks, q_values, -np.inf))[:GAMES_FOLLOWED]
        flags = steps.terminal.tolist(), steps.over.tolist(), steps.restarted.tolist()
        rows = zip(self._open, q_values.max(1).tolist(), rewards, *flags, strict=False)
        for game, (sums, q, reward, terminal, over, restarted) in enumerate(rows):
            if restarted:
                continue
            sums.states += 1
            sums.q += q
            sums.rewards += reward
            sums.reach = 1 + gamma * sums.reach
            sums.returns += sums.reach * reward
            if over and not terminal and gamma < 1:  # cut off by the clock: it would have gone on as it went
                sums.returns += sums.reach * gamma / (1 - gamma) * sums.rewards / sums.states
            if terminal or over:
                self._closed.states += sums.states
                self._closed.q += sums.q
                self._closed.returns += sums.returns
                self._open[game] = _Sums()

    def take(self) -> tuple[float, float] | None:
        """The mean best Q-value and the mean return, over the states whose returns have ended since."""
        sums, self._closed = self._closed, _Sums()
        return (sums.q / sums.states, sums.returns / sums.states) if sums.states else None
