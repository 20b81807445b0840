"""Plain DQN (Mnih and others, 2015) in one file. It learns to balance CartPole's pole in about a minute.

    python examples/dqn.py

Read it from top to bottom, then change a number and see what happens. Arcade DQN's own learner does
exactly this when its options are off, and a test holds it to that.
"""

import copy
import random
from collections import deque

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn

STEPS = 40_000
GAMMA = 0.99  # a reward counts this much less for each step that it lies ahead
LEARNING_RATE = 0.001
BATCH_SIZE = 128
REPLAY_SIZE = 50_000
WARMUP_STEPS = 1000  # played before learning starts, so that there is something to learn from
UPDATE_EVERY = 4  # steps
TARGET_EVERY = 50  # updates
EPSILON_END, EPSILON_STEPS = 0.02, 10_000


class DQN:
    def __init__(self, observation_size: int, action_count: int) -> None:
        # The network takes a state, and gives Q for each action: the reward to come if that one is taken.
        self.online = nn.Sequential(
            nn.Linear(observation_size, 128),
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Linear(128, action_count),
        )
        # A copy that changes only now and then, so that the goal stands still while `online` chases it.
        self.target = copy.deepcopy(self.online)
        self.optimizer = torch.optim.Adam(self.online.parameters(), LEARNING_RATE)
        self.updates = 0

    def best_action(self, state: np.ndarray) -> int:
        with torch.no_grad():
            return int(self.online(torch.tensor(state)).argmax())

    def update(
        self, states: Tensor, actions: Tensor, rewards: Tensor, next_states: Tensor, ended: Tensor
    ) -> None:
        # The Bellman equation: Q(s, a) should be r + γ max Q(s', ·). After the end, nothing more comes.
        with torch.no_grad():
            targets = rewards + GAMMA * ~ended * self.target(next_states).amax(1)

        # One small step that brings Q(s, a) nearer to that.
        q = self.online(states).gather(1, actions.unsqueeze(1)).squeeze(1)
        loss = nn.functional.huber_loss(q, targets)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()

        self.updates += 1
        if self.updates % TARGET_EVERY == 0:
            self.target.load_state_dict(self.online.state_dict())


def train(steps: int = STEPS, seed: int = 0) -> list[float]:
    """Returns each episode's score. Random play gets about 22, and the most is 500."""
    random.seed(seed)
    torch.manual_seed(seed)
    env, dqn = gymnasium.make("CartPole-v1"), DQN(observation_size=4, action_count=2)
    replay: deque[tuple] = deque(maxlen=REPLAY_SIZE)
    scores = [0.0]
    state, _ = env.reset(seed=seed)

    for step in range(1, steps + 1):
        # Act: at random with a chance of ε, which falls as it learns, and otherwise as well as it can.
        epsilon = max(EPSILON_END, 1 - step / EPSILON_STEPS)
        action = random.randrange(2) if random.random() < epsilon else dqn.best_action(state)
        next_state, reward, ended, out_of_time, _ = env.step(action)

        # Remember. Running out of time is no ending: the pole was still up, and more reward would have come.
        replay.append((state, action, np.float32(reward), next_state, ended))
        state = next_state
        scores[-1] += float(reward)
        if ended or out_of_time:
            state, _ = env.reset()
            scores.append(0.0)

        # Learn, from a random mix of old and new steps. Steps that follow each other are too much alike.
        if step > WARMUP_STEPS and step % UPDATE_EVERY == 0:
            columns = zip(*random.sample(replay, BATCH_SIZE), strict=True)
            dqn.update(*(torch.tensor(np.array(column)) for column in columns))

        if step % 2000 == 0:
            print(f"step {step:6}  ε {epsilon:.2f}  mean of the last 10 games {np.mean(scores[-11:-1]):.0f}")
    return scores[:-1]


if __name__ == "__main__":
    torch.set_num_threads(1)  # so small a network is quickest on one
    train()
