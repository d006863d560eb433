"""Drawing that the nodes' overlays share."""

from __future__ import annotations

import cv2
import numpy as np

from sightline_core.camera import rescale, Size
from sightline_core.frame import Frame

Colour = tuple[int, int, int]
GREEN, AMBER, RED, GREY, WHITE = (120, 220, 70), (40, 190, 255), (70, 70, 245), (175, 175, 175), (255, 255, 255)


def canvas(frame: Frame, most_px: int = 960) -> np.ndarray:
    """Return a copy of the frame to draw on, no wider than `most_px`."""
    scale = min(most_px / frame.size[0], 1)
    return frame.resized((round(frame.size[0] * scale), max(round(frame.size[1] * scale), 1))).copy()


def size_of(picture: np.ndarray) -> Size:
    return picture.shape[1], picture.shape[0]


def tint(picture: np.ndarray, mask: np.ndarray, colour: Colour, strength: float = 0.4) -> None:
    """Colour where the mask, of the picture's size, is over half."""
    where = (mask > 127).view(np.uint8)
    left, top, width, height = cv2.boundingRect(where)
    if width:
        box = np.s_[top : top + height, left : left + width]
        mixing = np.column_stack([np.eye(3) * (1 - strength), np.multiply(colour, strength)])
        cv2.copyTo(cv2.transform(picture[box], mixing), where[box], picture[box])


def trace(picture: np.ndarray, points: np.ndarray, source: Size, colour: Colour, closed: bool = False) -> None:
    fine = (rescale(points, source, size_of(picture)) * 8).astype(np.int32)
    cv2.polylines(picture, [fine], closed, colour, max(picture.shape[1] // 320, 1), cv2.LINE_AA, 3)


def caption(picture: np.ndarray, row: int, text: str, colour: Colour) -> None:
    """Write on a dark strip, in the given row from the top left."""
    unit = max(picture.shape[1] / 960, 0.6)
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, 0.55 * unit, 1)
    left, top, height = round(10 * unit), round((10 + 30 * row) * unit), round(26 * unit)
    picture[top : top + height, left : left + width + height] //= 4
    picture[top : top + height, left : left + left // 2] = colour
    origin = left + round(15 * unit), top + round(18 * unit)
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_DUPLEX, 0.55 * unit, WHITE, 1, cv2.LINE_AA)
