"""Games. Each has a folder, and registry.py knows them all. Importing this gives Gymnasium our own."""

from arcade_dqn.envs import registry  # noqa: F401
