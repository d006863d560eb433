"""What a drive shows about the body: the network's votes, and the edges that stay while the scene moves."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from sightline_core.camera import Size
from sightline_core.frame import Frame, resize

WORKING_WIDTH_PX = 480
THUMBNAIL = (80, 48)
MOVING_SHARE = 0.04  # Of the thumbnail's cells must change between two checks.
DARKEST_LEVEL, LEAST_CONTRAST = 8, 14  # Grey levels: below these a picture cannot be judged.
NEAR_PX = 48  # At working size: the reach of the search for a move, and of its filters.
STRIP_ROWS = 96  # So many rows' sums stay in the processor's cache.


def working_size(size: Size) -> Size:
    scale = WORKING_WIDTH_PX / max(size)
    return max(round(size[0] * scale), 16), max(round(size[1] * scale), 16)


class Average:
    """A weighted mean that forgets what is older than about `memory_s`."""

    def __init__(self, memory_s: float) -> None:
        self.memory_s, self.weight_s = memory_s, 0.0
        self.value = np.zeros(0, np.float32)

    def add(self, values: np.ndarray, weight_s: float) -> None:
        if self.weight_s:
            cv2.accumulateWeighted(values, self.value, weight_s / (min(self.weight_s, self.memory_s) + weight_s))
        else:
            self.value = values.copy()
        self.weight_s += weight_s

    def forget(self) -> None:
        self.weight_s = 0.0


def _edges(picture: np.ndarray, level: float) -> np.ndarray:
    xx, yy, xy = np.zeros((3, *picture.shape[:2]), np.float32)
    for plane in cv2.split(picture):
        along_x, along_y = (slope.astype(np.float32) for slope in cv2.spatialGradient(plane))
        cv2.accumulateSquare(along_x, xx)
        cv2.accumulateSquare(along_y, yy)
        cv2.accumulateProduct(along_x, along_y, xy)
    total = cv2.addWeighted(xx, 1, yy, 1, (0.55 * level + 14) ** 2)
    return cv2.merge([cv2.divide(xx - yy, total), cv2.divide(xy, total, scale=2)])


def edge_field(picture: np.ndarray, level: float, rows: slice) -> np.ndarray:
    """Return each pixel's edge as a vector of doubled angle and of length up to 1. Outside `rows` it is zero.

    Doubling the angle makes dark-on-bright the same as bright-on-dark, so the outline adds up over a drive
    whatever passes behind it, while the scene's edges cancel.
    """
    field = np.zeros((*picture.shape[:2], 2), np.float32)
    for top in range(rows.start, rows.stop, STRIP_ROWS):
        above, bottom = max(top - 1, 0), min(top + STRIP_ROWS, rows.stop)
        field[top:bottom] = _edges(picture[above : bottom + 1], level)[top - above : bottom - above]
    return field


def ridges(field: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
    """Keep thin edges. A road's texture leans one way everywhere, and is no evidence."""
    thin = np.zeros_like(field)
    if len(band := field[rows]):
        cv2.subtract(cv2.GaussianBlur(band, (5, 5), 1.0, thin[rows]), cv2.blur(band, (15, 15)), thin[rows])
    return thin


def rows_near(heights_px: np.ndarray, size: Size) -> slice:
    """Return the rows on which an edge at these heights could turn up. Most of a picture is far from the body."""
    if not len(heights_px):
        return slice(0, 0)
    return slice(max(int(heights_px.min()) - NEAR_PX, 0), min(int(heights_px.max()) + NEAR_PX, size[1]))


@dataclass(frozen=True)
class Glance:
    """The cheap look at one frame."""

    picture: np.ndarray  # At working size.
    level: float
    grey: np.ndarray  # The thumbnail.
    usable: bool
    moving: bool


def glance(frame: Frame, previous: Glance | None) -> Glance:
    picture = frame.resized(working_size(frame.size))
    grey = cv2.cvtColor(resize(picture, THUMBNAIL), cv2.COLOR_BGR2GRAY).astype(np.float32)
    level, (low, high) = float(grey.mean()), np.sort(grey, None)[[grey.size // 50, -grey.size // 100]]
    usable = bool(level > DARKEST_LEVEL and high - low > LEAST_CONTRAST)
    moving = False
    if previous and usable:
        # A change of exposure, or a shake of up to a cell, is not driving.
        before = previous.grey * (level / max(float(previous.grey.mean()), 1))
        slack = 0.25 * cv2.morphologyEx(before, cv2.MORPH_GRADIENT, np.ones((3, 3)))
        moving = bool((np.abs(grey - before) > slack + 1.5 + 0.012 * level).mean() > MOVING_SHARE)
    return Glance(picture, level, grey, usable, moving)


def chances_of(logits: np.ndarray) -> np.ndarray:
    """Turn the network's (3, rows, columns) into rows x columns x (scene, body, border), twice as fine."""
    finer = cv2.resize(cv2.merge(list(logits)), None, fx=2, fy=2) if logits.shape[2] < 200 else cv2.merge(list(logits))
    odds = np.exp(np.clip(finer, -30, 30))
    return odds / cv2.transform(odds, np.ones((3, 3), np.float32))
