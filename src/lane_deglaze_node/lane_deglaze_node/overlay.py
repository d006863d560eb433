"""The lanes, drawn."""

from __future__ import annotations

import math

import cv2
import numpy as np

from lane_deglaze_node.monitor import Lanes
from sightline_core import drawing
from sightline_core.camera import rescale, Size

OUTER_COLOUR = (255, 200, 80)


def draw(picture: np.ndarray, lanes: Lanes, source: Size, row: int = 0) -> None:
    own = [line.points for line in lanes.lines if abs(line.position) == 1]
    if len(own) == 2:
        corners = np.concatenate([own[0], own[1][::-1]])
        lowest = min(line[0, 1] for line in own)  # Below the shorter line's end lies the bonnet.
        corners = rescale(corners[corners[:, 1] <= lowest], source, drawing.size_of(picture))
        lane = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [corners.astype(np.int32)], (255,))
        drawing.tint(picture, lane, drawing.GREEN, 0.16)
    for line in lanes.lines:
        colour = drawing.GREEN if abs(line.position) == 1 else OUTER_COLOUR
        drawing.trace(picture, line.points, source, colour if line.confidence > 0.5 else drawing.GREY)
    text = f'{len(lanes.lines)} lines, glaze {lanes.glaze:.0%}'
    if not math.isnan(lanes.lateral_offset_m):
        text += f', offset {lanes.lateral_offset_m:+.2f} m'
    drawing.caption(picture, row, text, drawing.GREEN if len(own) == 2 else drawing.GREY)
