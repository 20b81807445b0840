"""The DQN itself. Read learner.py, then losses.py, replay.py and network.py."""
