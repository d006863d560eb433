"""The frames that are timed: a simulated drive, with a sensor's noise so that a JPEG is as large as a real one."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from sightline_core.camera import Size
from sightline_core.packets import Packet
from sightline_tools.simulator import Conditions, Drive, Rig, Scenario

SIZES = ((640, 480), (1280, 966), (1920, 1080))
PAPER_SIZE = SIZES[1]


@cache
def _drive(glaze: float) -> list[np.ndarray]:
    scenario = Scenario(31, Rig((640, 480)), 1.0, 30.0, schedule=lambda time_s: Conditions(glaze=glaze))
    return [truth.image for truth in Drive(scenario)]


def pictures(size: Size, glaze: float = 0.0) -> list[np.ndarray]:
    grain = np.random.default_rng(0).integers(0, 7, (size[1] + 64, size[0], 3), np.uint8)
    return [cv2.add(cv2.resize(p, size), grain[2 * i : 2 * i + size[1]]) for i, p in enumerate(_drive(glaze))]


def packets(size: Size, encoding: str, glaze: float = 0.0) -> list[Packet]:
    """`encoding` is 'raw' or 'jpeg'."""
    if encoding == 'raw':
        return [Packet.of_picture(picture) for picture in pictures(size, glaze)]
    return [Packet(cv2.imencode('.jpg', p, [cv2.IMWRITE_JPEG_QUALITY, 90])[1], 'jpeg') for p in pictures(size, glaze)]
