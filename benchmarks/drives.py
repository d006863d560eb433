"""The real drives, and things done to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
import os
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from sightline_core.frame import resize
from sightline_tools.inputs.media import pictures_in

CLIPS = ('udacity-trees', 'udacity-highway', 'dashcam-sun', 'dashcam-rain', 'dashcam-night')
CLIP_FPS = 25.0
T = TypeVar('T')
Timed = tuple[float, np.ndarray]
Row = tuple[object, ...]


def data(*parts: str) -> Path:
    return Path(os.environ['SIGHTLINE_DATA'], *parts)


def grey(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


@cache
def clip(name: str, every: int = 1, most_px: int = 1280) -> list[np.ndarray]:
    capture, frames = cv2.VideoCapture(str(data('clips', f'{name}.mp4'))), []
    while (picture := capture.read()[1]) is not None:
        scale = min(most_px / picture.shape[1], 1)
        frames.append(resize(picture, (round(picture.shape[1] * scale), round(picture.shape[0] * scale))))
        for _ in range(every - 1):
            capture.grab()
    return frames


def folder(*parts: str) -> list[np.ndarray]:
    return [cv2.imread(str(path)) for path in pictures_in(data(*parts))]


def looped(items: Sequence[T], index: int) -> T:
    """Play forward and back, so that a short drive lasts with no cut."""
    period = 2 * len(items) - 2
    return items[min(index % period, period - index % period)]


def forward_and_back(frames: Sequence[np.ndarray], fps: float, duration_s: float) -> Iterator[Timed]:
    for index in range(round(duration_s * fps) + 1):
        yield index / fps, looped(frames, index)


def shifted(picture: np.ndarray, right_px: float, down_px: float) -> np.ndarray:
    matrix = np.array([[1, 0, right_px], [0, 1, down_px]], float)
    return cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def glaze_shape(size: tuple[int, int], kind: int) -> np.ndarray:
    """Return a layer in a shape that the glaze network never trained on: a ring, a fan, a chevron or two bars."""
    x, y = np.meshgrid(np.linspace(-1, 1, size[0]), np.linspace(0, 1, size[1]))
    y = y - 0.72
    shapes = (
        np.exp(-(((np.hypot(x / 2.6, y) - 0.12) / 0.05) ** 2)) * (1 + 0.5 * x),
        np.exp(-np.hypot((x + 0.3) / 2, y) / 0.16) * (1.3 + 0.4 * np.cos(7 * np.arctan2(y, x + 0.3))),
        np.exp(-(((y + 0.08 - 0.3 * np.abs(x)) / 0.06) ** 2) - (x / 0.6) ** 4),
        sum(1 / (1 + ((x - at) / 0.13) ** 2 + (y / 0.11) ** 4) for at in (-0.3, 0.35)),
    )
    return np.repeat(200 * np.atleast_3d(shapes[kind % len(shapes)]), 3, 2).astype(np.float32)


def glazed(picture: np.ndarray, layer: np.ndarray, time_s: float) -> np.ndarray:
    return cv2.add(picture, cv2.convertScaleAbs(layer, alpha=1 + 0.15 * np.sin(0.7 * time_s)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print('\n| ' + ' | '.join(header) + ' |\n|' + '---|' * len(header))
    for row in rows:
        print('| ' + ' | '.join(f'{v:.3f}' if isinstance(v, float) else str(v) for v in row) + ' |', flush=True)
