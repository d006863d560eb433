"""Changes of viewpoint that move a picture and its labels together."""

from __future__ import annotations

import cv2
import numpy as np

from training.data.samples import IGNORE, Labelled

Size = tuple[int, int]
Span = tuple[float, float] | np.ndarray  # Shares of the source's width and height.


def view(
    source: Size,
    target: Size,
    *,
    centre: tuple[float, float] = (0.5, 0.5),
    span: Span = (1.0, 1.0),
    roll_deg: float = 0.0,
    flip: bool = False,
) -> np.ndarray:
    """Return the 3x3 matrix that shows a window of `source`, given in shares of its size, at size `target`."""
    cos, sin = np.cos(np.radians(roll_deg)), np.sin(np.radians(roll_deg))
    linear = np.diag(np.divide(target, np.multiply(span, source)) * (-1 if flip else 1, 1)) @ [[cos, -sin], [sin, cos]]
    matrix = np.eye(3)
    matrix[:2, :2] = linear
    matrix[:2, 2] = (np.array(target) - 1) / 2 - linear @ (np.multiply(centre, source) - 0.5)
    return matrix


def random_crop(source: Size, target: Size, span: Span, rng: np.random.Generator, roll_deg: float = 3.0) -> np.ndarray:
    """Return a view of the given span at a random place, mirrored half of the time."""
    x, y = 0.5 + rng.uniform(-0.5, 0.5, 2) * np.abs(1 - np.array(span))
    return view(source, target, centre=(x, y), span=span, roll_deg=rng.normal(0, roll_deg / 2), flip=rng.random() < 0.5)


def warp(frame: Labelled, matrix: np.ndarray, size: Size, border: int = cv2.BORDER_REPLICATE) -> Labelled:
    """Apply an affine 3x3 matrix. What comes from outside the picture is labelled IGNORE."""
    affine = matrix[:2]
    return Labelled(
        cv2.warpAffine(frame.image, affine, size, flags=cv2.INTER_LINEAR, borderMode=border),
        {
            name: cv2.warpAffine(ids, affine, size, flags=cv2.INTER_NEAREST, borderValue=(IGNORE,))
            for name, ids in frame.maps.items()
        },
        None if frame.lanes is None else [lane @ affine[:, :2].T + affine[:, 2] for lane in frame.lanes],
    )


def fisheye(frame: Labelled, half_angle_rad: float, outside: int = IGNORE, fill: bool = False) -> Labelled:
    """Bend a pinhole picture as an equidistant lens would. `half_angle_rad`, up to 1.3, is the strength.

    The corners show nothing and are labelled `outside`; with `fill` they mirror the picture instead.
    """
    width, height = frame.size
    x, y = np.meshgrid(np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32))
    radius = np.maximum(np.sqrt(x * x + y * y), 1e-6)
    gain = np.tan(np.minimum(radius * half_angle_rad, 1.5)) / (radius * float(np.tan(half_angle_rad)))
    map_x, map_y = (x * gain + 1) * (width - 1) / 2, (y * gain + 1) * (height - 1) / 2
    border = cv2.BORDER_REFLECT if fill else cv2.BORDER_CONSTANT
    return Labelled(
        cv2.remap(frame.image, map_x, map_y, cv2.INTER_LINEAR, borderMode=border),
        {
            name: cv2.remap(ids, map_x, map_y, cv2.INTER_NEAREST, borderMode=border, borderValue=(outside,))
            for name, ids in frame.maps.items()
        },
    )
