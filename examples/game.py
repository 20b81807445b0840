"""A game that a function makes.

arcade-dqn train --headless --env examples/game.py:heavy_pole
"""

import gymnasium


def heavy_pole(render_mode: str | None = None) -> gymnasium.Env:
    """CartPole with twice the gravity."""
    env = gymnasium.make("CartPole-v1", render_mode=render_mode)
    env.set_wrapper_attr("gravity", 19.6)
    return env
