"""The ego result, drawn."""

from __future__ import annotations

import math

import numpy as np

from ego_mask_node.alignment import ALIGNED, Alignment, MISALIGNED
from ego_mask_node.body import EgoBody
from sightline_core import drawing

BODY_COLOUR = (230, 120, 150)


def draw(picture: np.ndarray, body: EgoBody | None, alignment: Alignment | None, row: int = 0) -> None:
    if body:
        drawing.tint(picture, body.outline.mask(drawing.size_of(picture)), BODY_COLOUR)
        for contour in body.contours:
            drawing.trace(picture, contour, (body.image_width, body.image_height), BODY_COLOUR, closed=True)
    if alignment:
        colour = {ALIGNED: drawing.GREEN, MISALIGNED: drawing.RED}.get(alignment.state, drawing.GREY)
        shift = '' if math.isnan(alignment.shift_px) else f', {alignment.shift_px:.1f} px'
        drawing.caption(picture, row, f'camera {alignment.state}{shift}', colour)
