"""Floors and ceilings that street pictures lack. They are as near and as man-made as a body, and are scene."""

from __future__ import annotations

import cv2
import numpy as np

from training.data.damage import blend, clouds, noise
from training.data.samples import IGNORE, Labelled

TILE = 256


def _paving(rng: np.random.Generator) -> np.ndarray:
    width, height = rng.choice([4, 8, 16, 32], 2)
    y, x = np.indices((TILE, TILE))
    x = x + (y // height % 2) * (width // 2) * rng.integers(2)
    stones = rng.normal(1, rng.uniform(0, 0.2), (TILE, 2 * TILE))[y // height, x // width]
    studs = np.hypot(x % width / width - 0.5, y % height / height - 0.5) < 0.3
    marked = studs if rng.random() < 0.35 else (x % width == 0) | (y % height == 0)
    colour = rng.uniform(60, 190) * (1 + rng.random() * np.array([-0.25, -0.1, 0.2]) + rng.normal(0, 0.04, 3))
    picture = (stones * np.where(marked, rng.uniform(0.4, 1.3), 1))[..., None] * colour
    return noise(np.clip(picture, 0, 255).astype(np.uint8), rng.uniform(0, 0.3), rng)


def add_plane(frame: Labelled, other: np.ndarray, rng: np.random.Generator, ceiling: bool) -> Labelled:
    """Lay paving, or a piece of another picture, in perspective below or above a horizon."""
    width, height = frame.size
    piece = cv2.resize(other[: len(other) * 2 // 3], (TILE, TILE))
    texture = (
        np.ascontiguousarray(np.rot90(piece, int(rng.integers(4)))) if ceiling or rng.random() < 0.2 else _paving(rng)
    )
    x, y = np.meshgrid(np.linspace(-1, 1, width, dtype=np.float32), np.linspace(0, 1, height, dtype=np.float32))
    away = (y - float(rng.uniform(0.2, 0.55))) * (-1 if ceiling else 1)
    reach, turn = float(rng.uniform(30, 110)) / (np.abs(away) + 0.2), float(rng.normal(0, 0.4))
    plane = cv2.remap(texture, (x + turn) * reach, (1 - turn * x) * reach, 1, borderMode=cv2.BORDER_REFLECT)
    cover = np.clip(away * 30, 0, 1) * np.isin(frame.maps['ego'], (0, IGNORE))
    shaded = blend(plane, (20.0, 20.0, 20.0), rng.uniform(0, 0.5) * clouds(frame.size, 3, rng))
    return Labelled(blend(frame.image, shaded, cover), frame.maps)


def add_floor_marks(frame: Labelled, rng: np.random.Generator) -> Labelled:
    """Lay a calibration mat on the ground."""
    cells = int(rng.integers(2, 12))
    board = cv2.resize((np.indices((cells, cells)).sum(0) % 2 * 200 + 25).astype(np.uint8), (64, 64), interpolation=0)
    corners = np.array([[-0.6, -0.4], [0.6, -0.4], [1, 0.4], [-1, 0.4]]) + rng.normal(0, 0.12, (4, 2))
    corners = (corners * rng.uniform(0.1, 0.6) + (rng.uniform(0.1, 0.9), rng.uniform(0.5, 0.8))) * frame.size
    square = np.array([[0, 0], [63, 0], [63, 63], [0, 63]], np.float32)
    mat = cv2.warpPerspective(board, cv2.getPerspectiveTransform(square, corners.astype(np.float32)), frame.size)
    cover = (mat > 0) & np.isin(frame.maps['ego'], (0, IGNORE))
    return Labelled(blend(frame.image, cv2.merge([mat] * 3), cover * rng.uniform(0.6, 1)), frame.maps)
