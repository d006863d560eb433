"""The road's motion as one number: how fast 1 / (share of the height below the horizon) falls."""

from __future__ import annotations

import cv2
import numpy as np

PACES_PER_S = np.linspace(-6, 30, 37, dtype=np.float32)
FIT_MEMORY, STILL_MEMORY = 0.8, 0.4  # For each frame.
LEAST_FIT = 0.2  # Correlation under which the motion is not known.
PROBES = (
    np.stack(np.meshgrid(np.linspace(-2.4, 2.4, 64), np.linspace(0.05, 0.36, 18))).reshape(2, -1).astype(np.float32)
)


def earlier(x: np.ndarray, y: np.ndarray, advance: np.ndarray | float, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Return where the ground at (x, y), counted from the vanishing point, was before this advance."""
    shrink = 1 / np.maximum(1 + advance * y / height, np.float32(0.2))
    return x * shrink, y * shrink


class Pace:
    """Only detail that changes counts. The bonnet, a solid line and what is left of the glaze would vote for rest."""

    def __init__(self) -> None:
        self._still: np.ndarray | None = None
        self._last: np.ndarray | None = None
        self._fit = np.zeros_like(PACES_PER_S)

    def update(self, picture: np.ndarray, centre: np.ndarray, step_s: float) -> float | None:
        """Return the pace that best carries the last picture's road onto this one's, if any does."""
        grey = picture[..., 1].astype(np.float32)
        detail = cv2.blur(grey, (3, 3)) - cv2.blur(grey, (11, 11))
        self._still = detail if self._still is None else self._still
        last, self._last = self._last, np.clip(detail - self._still, -12, 12)
        cv2.accumulateWeighted(detail, self._still, 1 - STILL_MEMORY)
        if last is None:
            return None
        y = PROBES[1:] * len(grey)
        x = PROBES[:1] * y
        now, then = (
            cv2.remap(changes, px + centre[0], py + centre[1], cv2.INTER_LINEAR)
            for changes, (px, py) in (
                (self._last, (x, y)),
                (last, earlier(x, y, PACES_PER_S[:, None] * step_s, len(grey))),
            )
        )
        fit = (then * now).sum(1) / (np.linalg.norm(then, axis=1) * np.linalg.norm(now) + 100)
        self._fit = FIT_MEMORY * self._fit + (1 - FIT_MEMORY) * fit
        return float(PACES_PER_S[self._fit.argmax()]) if self._fit.max() > LEAST_FIT else None
