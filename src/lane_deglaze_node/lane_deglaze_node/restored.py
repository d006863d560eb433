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
