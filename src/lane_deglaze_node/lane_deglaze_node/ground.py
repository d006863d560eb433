"""Lanes in metres, on ground taken as flat."""

from __future__ import annotations

import math

import numpy as np

from sightline_core.camera import Camera, Mount

FARTHEST_M = 50.0


def to_ground(pixels: np.ndarray, camera: Camera, mount: Mount) -> np.ndarray:
    """Return (x, y) in metres for the pixels that show ground within reach."""
    rays = camera.rays(pixels) @ mount.optical_to_ground.T
    rays = rays[rays[:, 2] < -mount.position_m[2] / FARTHEST_M]
    return mount.position_m[:2] + rays[:, :2] * (mount.position_m[2] / -rays[:, 2:])


def own_lane(left: np.ndarray, right: np.ndarray, mount: Mount) -> tuple[float, float, float]:
    """Fit two parallel arcs. Returns the origin's offset to the left of their middle, the width, the curvature."""
    if min(len(left), len(right)) < 3:
        return math.nan, math.nan, math.nan
    x, y = np.concatenate([left, right]).T
    side = np.repeat([0.5, -0.5], [len(left), len(right)])
    # A pixel's error grows with distance. The last two rows keep short lines from inventing a bend or a heading.
    weights = 1 / np.maximum(np.hypot(x - mount.position_m[0], y - mount.position_m[1]), 3)
    terms = np.vstack([np.column_stack([x**0, side, x, x * x / 2]) * weights[:, None], [[0, 0, 0.1, 0], [0, 0, 0, 1]]])
    middle, width, heading, bend = np.linalg.lstsq(terms, np.append(y * weights, [0, 0]), rcond=None)[0]
    across = 1 / math.hypot(1, heading)
    return float(-middle * across), float(abs(width) * across), float(bend * across**3)
