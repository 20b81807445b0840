"""The DQN itself: network, loss, replay and learner. The only package that imports torch."""
