"""Learning with a table in place of a network: Q-learning, SARSA and value iteration."""
