"""A fovea with no memory, and so no plane for change. The bundled models with `motion` off see through it."""

import cv2
import numpy as np

from arcade_dqn.envs.atari.fovea import CHANGE, Fovea, halved

ROW_SAMPLES = slice(12, None, 14)


class StillFovea(Fovea):
    def __call__(
        self, screen: np.ndarray, earlier_screen: np.ndarray | None, _: object
    ) -> tuple[np.ndarray, None]:
        things = cv2.subtract(halved(screen, earlier_screen), self._scenery, dtype=cv2.CV_32F)
        pictures = np.array([*cv2.split(things), np.zeros(things.shape[:2])], np.float32)
        # When night falls, whole rows change colour. Their median is scenery too.
        samples = np.sort(pictures[..., ROW_SAMPLES])
        pictures -= samples[..., samples.shape[-1] // 2, None]
        return np.delete(self._frame(pictures, self._gaze(screen, earlier_screen)), CHANGE, axis=0), None
