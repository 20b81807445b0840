"""Laying the agent's attention over the screen."""

import numpy as np

from arcade_dqn.play.match import Match

SHADES = 12  # few enough for a GIF's palette
_STEPS = np.linspace(0, 1, SHADES)
_GLOW = np.stack(
    [np.interp(_STEPS, [0, 0.5, 1], stops) for stops in ([0, 40, 150], [0, 130, 225], [0, 210, 200])], 1
)
# For each shade, each channel and each value of it: the screen dimmed, with the glow added.
_BLEND = (np.arange(256) * 0.55 + _GLOW[:, :, None]).clip(0, 255).astype(np.uint8).ravel()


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
            if heat is not None and seat is match.seats.get("left"):
                heat = heat[:, ::-1]
            shades = None if heat is None else (heat * (SHADES - 1) + 0.5).astype(np.int32)
            self._offsets = None if shades is None else (shades[:, :, None] * 3 + np.arange(3)) * 256
        return match.now.screen if self._offsets is None else _BLEND.take(self._offsets + match.now.screen)
