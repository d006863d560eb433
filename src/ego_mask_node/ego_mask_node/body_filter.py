"""For the perception stack downstream: is this point, or this box, on the own vehicle?"""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

Box = tuple[float, float, float, float]  # Left, top, right, bottom, in pixels.


class BodyFilter:
    """Answers in constant time, from a mask that is not zero on the vehicle."""

    def __init__(self, mask: np.ndarray) -> None:
        self._mask = mask > 0
        self._sums = cv2.integral(self._mask.view(np.uint8))

    @classmethod
    def from_contours(cls, message: Any) -> BodyFilter:
        """Build from an `EgoContours` message."""
        mask = np.zeros((message.image_height, message.image_width), np.uint8)
        for contour in message.contours:
            cv2.fillPoly(mask, [np.array([(round(p.x), round(p.y)) for p in contour.points], np.int32)], (255,))
        return cls(mask)

    def contains(self, x: float, y: float) -> bool:
        height, width = self._mask.shape
        return 0 <= round(x) < width and 0 <= round(y) < height and bool(self._mask[round(y), round(x)])

    def share(self, box: Box) -> float:
        """Return the share of the box's part inside the image that lies on the vehicle."""
        height, width = self._mask.shape
        left, top, right, bottom = np.clip(np.round(box), 0, (width, height, width, height)).astype(int)
        if right <= left or bottom <= top:
            return 0.0
        sums = self._sums
        covered = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return float(covered / ((right - left) * (bottom - top)))

    def is_body(self, box: Box, least_share: float = 0.95) -> bool:
        """Whether nearly all of the box is on the vehicle. A pedestrian half behind the bonnet is not."""
        return self.share(box) >= least_share
