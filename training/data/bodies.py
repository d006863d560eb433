"""Made-up vehicle bodies and lens borders, composited on real frames."""

from __future__ import annotations

import cv2
import numpy as np

from training.data import warps
from training.data.damage import blend, clouds, recolour
from training.data.samples import BODY, BORDER, Labelled


def _grid(size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(-1, 1, size[0], dtype=np.float32)[None], np.linspace(-1, 1, size[1], dtype=np.float32)[:, None]


def _depth(size: tuple[int, int], rng: np.random.Generator, fisheye: bool) -> np.ndarray:
    """Return how far each pixel lies inside a body along the bottom edge, in half heights. Outside is negative."""
    x, y = _grid(size)
    if fisheye and rng.random() < 0.35:  # A bumper or a door, wrapped round the lens.
        radii = rng.uniform(0.85, 1.5), rng.uniform(0.9, 1.5)
        centre_y = rng.uniform(0.2, 0.8) - radii[1]
        return np.hypot((x - rng.normal(0, 0.1)) / radii[0], (y - centre_y) / radii[1]) - 1
    along = x - rng.normal(0, 0.2)
    bend = rng.uniform(-0.8, 0.35) if fisheye else rng.uniform(-0.12, 0.45)
    outline = rng.uniform(0.05 if fisheye else 0.35, 0.93) + bend * np.abs(along) ** rng.uniform(1.7, 3.5)
    outline = outline + rng.normal(0, 0.09 if rng.random() < 0.8 else 0.5) * along
    for _ in range(rng.integers(0, 4)):  # Wheels, handles, sensors, a tow bar.
        reach = np.minimum(np.abs(x - rng.uniform(-1, 1)) / rng.uniform(0.03, 0.3), 3)
        outline = outline - rng.normal(0.02, 0.05) * np.exp(-(reach ** rng.choice([2, 6])))
    return (y - outline).astype(np.float32)


def _surface(scene: np.ndarray, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    height, width = depth.shape
    size = width, height
    paint = rng.choice([20, 35, 60, 110, 170, 225]) * np.exp(rng.normal(0, rng.choice([0.04, 0.1, 0.45]), 3))
    bands = np.repeat(paint[None], 256, 0) * np.linspace(rng.uniform(0.7, 1.3), rng.uniform(0.4, 1.2), 256)[:, None]
    for start in (rng.random(rng.integers(0, 5)) ** 2 * 150).astype(int):  # Trim, sills and seams follow the outline.
        bands[start : start + rng.choice([2, 5, 14, 50])] = rng.choice([12, 25, 45, 190]) * rng.uniform(0.8, 1.2)
    wobble = 1 + 0.5 * (clouds(size, 2, rng) - 0.5)
    index = cv2.convertScaleAbs(depth * wobble, alpha=255)
    surface = cv2.applyColorMap(index, np.clip(bands, 0, 255).astype(np.uint8)[:, None])
    columns, rows = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    rows = rows - depth * wobble * np.float32(height * rng.uniform(0.8, 3))
    columns = columns + (wobble - 1) * np.float32(width * rng.uniform(0, 0.6))
    mirrored = cv2.remap(scene, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    mirrored = cv2.blur(mirrored, (int(rng.integers(1, 9)), int(rng.integers(1, 5))))
    surface = blend(surface, mirrored, rng.uniform(0, 0.75) * (0.5 + clouds(size, 3, rng)))
    inside = np.argwhere(depth[::4, ::4] > 0.06) * 4
    for row, column in inside[rng.integers(len(inside), size=rng.integers(0, 7))] if len(inside) else ():
        colour = [(20, 20, 20), (30, 30, 160), (220, 220, 220), (150, 70, 20)][rng.choice(4, p=[0.55, 0.15, 0.2, 0.1])]
        axes = int(rng.integers(3, 45)), int(rng.integers(1, 9))
        fill = int(rng.choice([-1, 1]))
        cv2.ellipse(surface, (int(column), int(row)), axes, rng.normal(0, 30), 0, 360, colour, fill, cv2.LINE_AA)
    return surface


def _with_ego(frame: Labelled, image: np.ndarray, where: np.ndarray, value: int | np.ndarray) -> Labelled:
    return Labelled(image, {**frame.maps, 'ego': np.where(where, value, frame.maps['ego']).astype(np.uint8)})


def _turned(frame: Labelled, quarters: int) -> Labelled:
    maps = {name: np.ascontiguousarray(np.rot90(ids, quarters)) for name, ids in frame.maps.items()}
    return Labelled(np.ascontiguousarray(np.rot90(frame.image, quarters)), maps)


def add_body(frame: Labelled, rng: np.random.Generator, fisheye: bool, quarters: int = 0) -> Labelled:
    """Paint a body along one side: the bottom, after that many quarter turns."""
    frame = _turned(frame, quarters)
    depth = _depth(frame.size, rng, fisheye) - (rng.uniform(0.1, 0.35) if quarters else 0)
    image = frame.image
    if fisheye and rng.random() < 0.5:  # The vehicle's shadow on the ground is scene.
        shadow = np.clip((depth + rng.uniform(0.03, 0.4) * clouds(frame.size, 2, rng)) * rng.uniform(5, 40), 0, 1)
        image = blend(image, (8.0, 6.0, 5.0), shadow * rng.uniform(0.2, 0.7))
    cover = depth * frame.size[1] / rng.uniform(2, 6) + 0.5
    return _turned(_with_ego(frame, blend(image, _surface(frame.image, depth, rng), cover), depth > 0, BODY), -quarters)


def transplant(frame: Labelled, donor: Labelled, rng: np.random.Generator) -> Labelled:
    """Put another frame's real body and lens border on this scene."""
    span = rng.uniform(0.8, 1.0, 2)
    centre = 0.5 + rng.uniform(-0.5, 0.5) * (1 - span[0]), 1 - span[1] / 2
    matrix = warps.view(donor.size, frame.size, centre=centre, span=span, flip=rng.random() < 0.5)
    donor = warps.warp(donor, matrix, frame.size)
    taken = donor.maps['ego'] > 0
    paint = recolour(np.ascontiguousarray(donor.image[..., rng.permutation(3)]), 1.0, rng)
    image = blend(frame.image, paint, cv2.blur(taken.astype(np.float32), (3, 3)))
    return _with_ego(frame, image, taken, donor.maps['ego'])


def add_lens_border(frame: Labelled, rng: np.random.Generator) -> Labelled:
    x, y = _grid(frame.size)
    across = rng.uniform(0.72, 1.25)
    radius = np.hypot((x - rng.normal(0, 0.03)) / across, (y - rng.normal(0, 0.05)) / (across * rng.uniform(1, 1.45)))
    dark = tuple(rng.random() ** 3 * 45 * np.exp(rng.normal(0, 0.2, 3)))
    softness = rng.choice([0.008, 0.02, 0.06])
    image = blend(frame.image, dark, np.maximum((radius - 1) / softness + 0.5, rng.uniform(0, 0.45) * radius**6))
    return _with_ego(frame, image, radius > 1, BORDER)
