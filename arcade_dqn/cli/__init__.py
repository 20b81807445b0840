"""The arcade-dqn command."""
