"""An agent from elsewhere, scored by the same rules as a DQN.

python examples/agent.py
"""

import numpy as np

import arcade_dqn


class Balancer:
    """No learning at all: it pushes the cart under where the pole is going."""

    def reset(self) -> None:
        pass

    def act(self, observation: np.ndarray) -> int:
        _, _, angle, turning = observation
        return int(angle + 0.5 * turning > 0)


if __name__ == "__main__":
    print(arcade_dqn.evaluate(Balancer(), env="CartPole-v1").mean)
