"""Our deglazing: subtract the layer, and where it saturates bring the road in from earlier frames."""

from __future__ import annotations

import cv2
import numpy as np

from lane_deglaze_node.pace import earlier, Pace
from lane_deglaze_node.restored import Restored

SATURATED_LEVEL = 250
LEAST_LIGHT_LEVEL = 45  # White paint saturates under less light than this, and is no loss.
WIDER_THAN_PAINT = np.ones((5, 9), np.uint8)
OLDEST_S = 1.0  # A borrowed pixel is dropped after this.


class Layers:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._last = self._age_s = np.zeros(0, np.float32)
        self._pace = Pace()

    def restore(
        self, picture: np.ndarray, light: np.ndarray | None, vanishing: np.ndarray | None, step_s: float
    ) -> Restored:
        """`vanishing` is where the lanes meet, in shares of the picture. Without it nothing is borrowed."""
        if light is None:
            self.forget()
            return Restored(picture)
        size = picture.shape[1], picture.shape[0]
        layer = cv2.resize(light, size)
        result, borrowed = cv2.subtract(picture, layer), None
        saturated = (picture[..., 1] >= SATURATED_LEVEL) & (layer[..., 1] >= LEAST_LIGHT_LEVEL)
        lost = cv2.morphologyEx(saturated.view(np.uint8), cv2.MORPH_OPEN, WIDER_THAN_PAINT)
        age_s = lost * np.float32(2 * OLDEST_S)
        if vanishing is not None:
            centre = (vanishing * size).astype(np.float32)
            lost[: int(centre[1] + 0.02 * size[1]) + 1] = 0
            if not lost.any():
                self._pace = Pace()
            elif (pace := self._pace.update(result, centre, step_s)) is not None:
                borrowed = self._borrow(result, age_s, lost, centre, pace, step_s)
        self._last, self._age_s = result, age_s
        return Restored(result, light, borrowed, age_s > OLDEST_S)

    def _borrow(
        self, result: np.ndarray, age_s: np.ndarray, lost: np.ndarray, centre: np.ndarray, pace: float, step_s: float
    ) -> np.ndarray:
        """Fill the lost pixels of `result` and `age_s`, and return where that was done."""
        left, top, width, height = cv2.boundingRect(lost)
        box = np.s_[top : top + height, left : left + width]
        rows, columns = np.mgrid[box].astype(np.float32)
        x, y = earlier(columns - centre[0], rows - centre[1], pace * step_s, len(result))
        source = x + centre[0], y + centre[1], cv2.INTER_LINEAR
        aged = cv2.remap(self._age_s, *source) + max(step_s, 0.01)
        taken, borrowed = (lost[box] > 0) & (aged <= OLDEST_S), np.zeros_like(lost)
        borrowed[box][taken] = 255
        # A saturated pixel less the layer is the least that the road can be.
        np.maximum(result[box], cv2.remap(self._last, *source), result[box], where=taken[..., None])
        np.copyto(age_s[box], aged, where=taken)
        return borrowed
