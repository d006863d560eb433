"""The ego result: contours, region of interest and mask, in pixels of the input image."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from ego_mask_node.outline import Outline, SMALLEST_SHARE
from sightline_core.camera import rescale, Size


@dataclass(frozen=True)
class Roi:
    x_offset: int
    y_offset: int
    height: int
    width: int


def polygons_of(mask: np.ndarray) -> list[np.ndarray]:
    """Outline a mask with polygons that have no holes: a ring round the scene comes in two halves."""
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    least = SMALLEST_SHARE * mask.size / 3
    large = [index for index, contour in enumerate(contours) if cv2.contourArea(contour) > least]
    for index in large:
        if family[0, index, 3] >= 0:
            left, _, width, _ = cv2.boundingRect(contours[index])
            on_left = np.arange(mask.shape[1]) <= left + width // 2
            return polygons_of(mask * on_left) + polygons_of(mask * ~on_left)
    return [cv2.approxPolyDP(contours[index], 0.7, True)[:, 0].astype(float) for index in large]


@dataclass(frozen=True)
class EgoBody:
    contours: list[np.ndarray]  # Of the body alone.
    roi: Roi  # The smallest rectangle that holds all of the scene.
    confidence: float
    image_width: int
    image_height: int
    outline: Outline = field(repr=False)

    @classmethod
    def of(cls, outline: Outline, chances: np.ndarray, size: Size) -> EgoBody:
        limit, scale = np.subtract(size, 1), np.divide(size, outline.size)
        contours = []
        for polygon in polygons_of(outline.body):
            scaled = np.where(polygon == 0, 0, rescale(polygon, outline.size, size))
            contours.append(np.where(polygon == np.subtract(outline.size, 1), limit, scaled).clip(0, limit))
        x, y, width, height = cv2.boundingRect(255 - outline.blocked)
        (left, top), (right, bottom) = (
            (np.array([[x, y], [x + width, y + height]]) * scale).round().astype(int).tolist()
        )
        # The IoU that the network expects of itself; with no body, how sure it is of that.
        blocked = 1 - chances[..., 0]
        sure = 0.01 * blocked.size
        confidence = (blocked[blocked > 0.5].sum() + sure) / (np.where(blocked > 0.5, 1, blocked).sum() + sure)
        return cls(contours, Roi(left, top, bottom - top, right - left), float(confidence), *size, outline)

    @cached_property
    def mask(self) -> np.ndarray:
        """255 where the image is not scene."""
        return self.outline.mask((self.image_width, self.image_height))
