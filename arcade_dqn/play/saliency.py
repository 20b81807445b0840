"""Laying the agent's attention over the screen."""

import numpy as np

from arcade_dqn.play.match import Match

SHADES = 12  # few enough for a GIF's palette
# Blue alone, so that a thing in the glow still stands out by its red and green.
_GLOW = np.linspace(0, 1, SHADES)[:, None] ** 0.7 * [0, 25, 235]
_LEVELS = np.arange(256)
_DIMMED = _LEVELS * (0.35 + 0.65 * _LEVELS / 255)  # what is bright, as a ball is, stays bright
# For each shade, each channel and each value of it.
_BLEND = (_DIMMED + _GLOW[:, :, None]).clip(0, 255).astype(np.uint8).ravel()


class SaliencyOverlay:
    def __init__(self) -> None:
        self._decision: object = None
        self._offsets: np.ndarray | None = None

    def __call__(self, match: Match) -> np.ndarray:
        seat = match.featured
        if not (seat and seat.agent):
            return match.now.screen
        if seat.agent.q_values is not self._decision:  # a new map only when the agent has thought again
            self._decision, heat = seat.agent.q_values, seat.agent.saliency()
            if heat is not None and match.is_mirrored(seat):
                heat = heat[:, ::-1]
            shades = None if heat is None else (heat * (SHADES - 1) + 0.5).astype(np.int32)
            self._offsets = None if shades is None else (shades[:, :, None] * 3 + np.arange(3)) * 256
        return match.now.screen if self._offsets is None else _BLEND.take(self._offsets + match.now.screen)
