"""What learns and what plays: the protocols, the DQN and the tables."""
