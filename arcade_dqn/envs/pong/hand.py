"""How a person's controls move a paddle."""

from arcade_dqn.envs.live import Controls
from arcade_dqn.envs.pong.cartridge import PADDLE_HEIGHT, SCREEN_ROW_OFFSET, Place, clamp

# Pixels a frame. A tap nudges the paddle, a held key crosses the court in half a second.
FIRST_SPEED, ACCELERATION, TOP_SPEED = 2.0, 0.4, 5.5
POINTER_SPEED = 30.0


class Hand:
    """Unlike the console's own paddle this one never coasts: it stops when the key is let go."""

    def __init__(self) -> None:
        self._speed = FIRST_SPEED
        self._last_y = 0.0

    def move(self, controls: Controls, position: float) -> Place:
        same_way = controls.y * self._last_y > 0
        self._speed = min(self._speed + ACCELERATION, TOP_SPEED) if same_way else FIRST_SPEED
        self._last_y = controls.y
        if controls.y or controls.pointer is None:
            return Place(position + controls.y * self._speed)
        goal = controls.pointer + SCREEN_ROW_OFFSET - PADDLE_HEIGHT / 2
        return Place(position + clamp(goal - position, -POINTER_SPEED, POINTER_SPEED))
