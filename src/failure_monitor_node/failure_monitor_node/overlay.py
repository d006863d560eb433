"""The segmentation and its score, drawn."""

from __future__ import annotations

import math

import cv2
import numpy as np

from failure_monitor_node.classes import COLOURS_RGB, COUNT
from failure_monitor_node.monitor import Quality
from sightline_core import drawing

PALETTE = np.zeros((256, 1, 3), np.uint8)
PALETTE[:COUNT, 0] = np.array(list(COLOURS_RGB.values()))[:, ::-1]


def draw_classes(picture: np.ndarray, quality: Quality) -> None:
    """Colour the classes, and mark in red what is more likely wrong than right."""
    size = drawing.size_of(picture)
    if (ids := quality.segmentation(size)) is not None:
        picture[:] = cv2.addWeighted(picture, 0.4, cv2.applyColorMap(ids, PALETTE), 0.6, 0)
    if (errors := quality.error_map(size)) is not None:
        drawing.tint(picture, errors, drawing.RED, 0.7)


def draw_score(picture: np.ndarray, quality: Quality, row: int = 0) -> None:
    text = 'mIoU unknown' if math.isnan(quality.miou) else f'mIoU {quality.miou:.2f}'
    if not math.isnan(quality.low):
        text += f' ({quality.low:.2f} to {quality.high:.2f})'
    drawing.caption(picture, row, text, drawing.RED if quality.failure else drawing.GREEN)
