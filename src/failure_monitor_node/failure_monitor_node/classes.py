"""The 19 Cityscapes classes, other segmenters' ids, and a frame's mIoU."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from sightline_core.errors import SightlineError, unknown
from sightline_core.files import read_yaml

UNLABELLED = 255
COLOURS_RGB = {
    'road': (128, 64, 128), 'sidewalk': (244, 35, 232), 'building': (70, 70, 70), 'wall': (102, 102, 156),
    'fence': (190, 153, 153), 'pole': (153, 153, 153), 'traffic light': (250, 170, 30), 'traffic sign': (220, 220, 0),
    'vegetation': (107, 142, 35), 'terrain': (152, 251, 152), 'sky': (70, 130, 180), 'person': (220, 20, 60),
    'rider': (255, 0, 0), 'car': (0, 0, 142), 'truck': (0, 0, 70), 'bus': (0, 60, 100), 'train': (0, 80, 100),
    'motorcycle': (0, 0, 230), 'bicycle': (119, 11, 32),
}  # fmt: skip
NAMES = tuple(COLOURS_RGB)
COUNT = len(NAMES)
LEAST_SHARE = 0.005  # A class counts towards a frame's mIoU from this share of the labelled pixels.
ID_LIMIT = 1 << 16


def read_class_map(path: str) -> np.ndarray:
    """Return a table from a segmenter's ids to train ids. An id that is not listed is unlabelled."""
    table = np.full(ID_LIMIT, UNLABELLED, np.uint8)
    if not path:
        table[:COUNT] = np.arange(COUNT)
        return table
    for given, meant in read_yaml(Path(path)).items():
        if not (str(given).isdecimal() and int(given) < ID_LIMIT):
            raise SightlineError(f'{path}: {given!r} is not an id from 0 to {ID_LIMIT - 1}')
        name = str(meant).lower().replace('_', ' ')
        if name not in NAMES and meant not in (*range(COUNT), UNLABELLED):
            raise SightlineError(f'{path}: {unknown("class", meant, NAMES)}')
        table[int(given)] = NAMES.index(name) if name in NAMES else meant
    return table


def resize_ids(ids: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(ids, size, interpolation=cv2.INTER_NEAREST_EXACT)


def confusion(truth: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Count the pixels that both label: true classes down, given classes across."""
    ids = resize_ids(ids, (truth.shape[1], truth.shape[0]))
    both = (truth < COUNT) & (ids < COUNT)
    return np.bincount(truth[both].astype(int) * COUNT + ids[both], minlength=COUNT**2).reshape(COUNT, COUNT)


def class_ious(counts: np.ndarray, least_share: float = LEAST_SHARE) -> np.ndarray:
    """Return each class's IoU, and NaN for those too small to count."""
    true, given, right = counts.sum(1), counts.sum(0), counts.diagonal()
    counted = np.maximum(true, given) >= max(least_share * counts.sum(), 1)
    return np.where(counted, right / np.maximum(true + given - right, 1), np.nan)


def frame_miou(truth: np.ndarray, ids: np.ndarray) -> float:
    ious = class_ious(confusion(truth, ids))
    return 0.0 if np.isnan(ious).all() else float(np.nanmean(ious))
