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


def edge_field(picture: np.ndarray, level: float) -> np.ndarray:
    """Return each pixel's edge as a vector of doubled angle and of length up to 1.

    Doubling the angle makes dark-on-bright the same as bright-on-dark, so the outline adds up over a drive
    whatever passes behind it, while the scene's edges cancel.
    """
    along_x, along_y = (cv2.Sobel(picture, cv2.CV_32F, order, 1 - order) for order in (1, 0))
    total = np.ones((1, 3), np.float32)
    xx, yy, xy = (cv2.transform(a * b, total) for a, b in ((along_x, along_x), (along_y, along_y), (along_x, along_y)))
    scale = 1 / (xx + yy + np.float32((0.55 * level + 14) ** 2))
    return cv2.merge([(xx - yy) * scale, 2 * xy * scale])


def ridges(field: np.ndarray) -> np.ndarray:
    """Keep thin edges. A road's texture leans one way everywhere, and is no evidence."""
    return cv2.GaussianBlur(field, (5, 5), 1.0) - cv2.blur(field, (15, 15))


@dataclass(frozen=True)
class Glance:
    """The cheap look at one frame."""

    edges: np.ndarray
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
    return Glance(edge_field(picture, level), grey, usable, moving)


def chances_of(logits: np.ndarray) -> np.ndarray:
    """Turn the network's (3, rows, columns) into rows x columns x (scene, body, border), twice as fine."""
    finer = cv2.resize(cv2.merge(list(logits)), None, fx=2, fy=2) if logits.shape[2] < 200 else cv2.merge(list(logits))
    odds = np.exp(np.clip(finer, -30, 30))
    return odds / cv2.transform(odds, np.ones((3, 3), np.float32))
