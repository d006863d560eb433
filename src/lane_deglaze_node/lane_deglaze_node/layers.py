"""Our deglazing: subtract the layer, and where it saturates bring the road in from earlier frames."""

from __future__ import annotations

import cv2
import numpy as np

from lane_deglaze_node.restored import Restored

SATURATED_LEVEL = 250
LEAST_LIGHT_LEVEL = 45  # White paint saturates under less light than this, and is no loss.
OLDEST_S = 1.0  # A borrowed pixel is dropped after this.
# The road's motion is one number: how fast 1 / (share of the height below the horizon) falls.
PACES_PER_S = np.linspace(-6, 30, 37, dtype=np.float32)
PACE_MEMORY = 0.8
PROBES = (
    np.stack(np.meshgrid(np.linspace(-1.6, 1.6, 48), np.linspace(0.08, 0.42, 18))).reshape(2, -1).astype(np.float32)
)


def _earlier(x: np.ndarray, y: np.ndarray, advance: np.ndarray | float, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Return where the ground at (x, y), counted from the vanishing point, was before this advance."""
    shrink = 1 / np.maximum(1 + advance * y / height, np.float32(0.2))
    return x * shrink, y * shrink


class Layers:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._last: np.ndarray | None = None
        self._age_s = self._misfit = np.zeros(0, np.float32)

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
        lost = (picture[..., 1] >= SATURATED_LEVEL) & (layer[..., 1] >= LEAST_LIGHT_LEVEL)
        age_s = lost * np.float32(2 * OLDEST_S)
        if self._last is not None and vanishing is not None and lost.any():
            centre = (vanishing * size).astype(np.float32)
            advance = self._pace(self._last, result, lost, centre, step_s) * step_s
            y, x = np.nonzero(cv2.dilate(lost.view(np.uint8), np.ones((3, 3))))
            below = y > centre[1] + 0.02 * size[1]
            x, y = x[below], y[below]
            box = np.s_[y.min(initial=size[1]) : y.max(initial=0) + 1, x.min(initial=size[0]) : x.max(initial=0) + 1]
            if len(x):
                rows, columns = np.mgrid[box].astype(np.float32)
                from_x, from_y = _earlier(columns - centre[0], rows - centre[1], advance, size[1])
                source = from_x + centre[0], from_y + centre[1], cv2.INTER_LINEAR
                aged = cv2.remap(self._age_s, *source) + max(step_s, 0.01)
                borrowed = np.zeros(lost.shape, np.uint8)
                borrowed[y, x] = 255
                borrowed[box][aged > OLDEST_S] = 0
                np.copyto(result[box], cv2.remap(self._last, *source), where=borrowed[box][..., None] > 0)
                np.copyto(age_s[box], aged, where=borrowed[box] > 0)
        self._last, self._age_s = result, age_s
        return Restored(result, light, borrowed)

    def _pace(self, last: np.ndarray, now: np.ndarray, lost: np.ndarray, centre: np.ndarray, step_s: float) -> float:
        """Find the pace that best carries the last picture's road onto this one's."""
        height = len(now)
        y = PROBES[1:] * height
        x = PROBES[:1] * y
        places = [(x, y), _earlier(x, y, PACES_PER_S[:, None] * step_s, height)]
        here, there = ((px + centre[0], py + centre[1], cv2.INTER_LINEAR) for px, py in places)
        # Only fine detail counts: what is left of the glaze is smooth, and would vote for standing still.
        greys = (picture[..., 1].astype(np.float32) for picture in (now, last))
        detail_now, detail_last = (cv2.blur(grey, (3, 3)) - cv2.blur(grey, (11, 11)) for grey in greys)
        seen = cv2.remap(cv2.erode((~lost).view(np.uint8), np.ones((11, 11))), *here)
        misfit = (np.abs(cv2.remap(detail_last, *there) - cv2.remap(detail_now, *here)) * seen).mean(1)
        self._misfit = PACE_MEMORY * self._misfit + misfit if len(self._misfit) else misfit
        return float(PACES_PER_S[self._misfit.argmin()])
