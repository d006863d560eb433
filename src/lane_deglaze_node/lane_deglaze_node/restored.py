"""A deglazed picture, and how to make the same at input size."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from sightline_core.camera import Size


@dataclass(frozen=True)
class Restored:
    picture: np.ndarray  # At the lane network's size.
    light: np.ndarray | None = None  # What was subtracted, at any size.
    borrowed: np.ndarray | None = None  # 255 where `picture` shows earlier frames.
    lost: np.ndarray | None = None  # True where the road saturated and could not be brought back.

    def for_detection(self) -> np.ndarray:
        """Leave the light on around what is lost. The detector reads glare as "hidden", but grey as bare road."""
        if self.light is None or self.lost is None or not self.lost.any():
            return self.picture
        coarse = cv2.resize(self.lost.astype(np.float32), self.light.shape[1::-1], interpolation=cv2.INTER_AREA)
        kept = self.light * np.minimum(2.5 * cv2.blur(coarse, (7, 7)), 1)[..., None]
        return cv2.add(self.picture, cv2.resize(kept.astype(np.uint8), self.picture.shape[1::-1]))

    @property
    def changes_anything(self) -> bool:
        return self.light is not None or self.borrowed is not None

    def filled(self, size: Size) -> np.ndarray:
        if self.borrowed is None:
            return np.zeros(size[::-1], np.uint8)
        return cv2.resize(self.borrowed, size, interpolation=cv2.INTER_NEAREST_EXACT)

    def applied_to(self, full: np.ndarray) -> np.ndarray:
        size = full.shape[1], full.shape[0]
        result = full.copy() if self.light is None else cv2.subtract(full, cv2.resize(self.light, size))
        if self.borrowed is not None:
            cv2.copyTo(cv2.resize(self.picture, size), self.filled(size), result)
        return result
