"""Frames for the failure monitors, with segmentations of every quality and their true IoUs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from failure_monitor_node.classes import COUNT, resize_ids
from sightline_core.frame import resize
from sightline_core.network import Network
from training.data import damage, warps
from training.data.samples import draw, having, IGNORE, Labelled, load_small, pick, Source

# Classes that segmenters mix up, and that coarser label sets merge.
ALIKE = ((0, 1), (1, 9), (2, 3), (3, 4), (2, 4), (8, 9), (11, 12), (13, 14), (14, 15), (2, 5), (17, 18), (2, 7))


def held_out(sources: Sequence[Source]) -> list[Source]:
    """Return the frames that no segmenter of ours trains on."""
    return having([source.where(lambda sample: sample.held_out) for source in sources], 'classes')


def segmenters_in(listed: str) -> list[Network]:
    """Open comma-separated ONNX files, and every export in the run folders among them."""
    paths = [Path(item) for item in listed.split(',') if item]
    files = [file for path in paths for file in (sorted(path.glob('*.onnx')) if path.is_dir() else [path])]
    if not files:
        raise ValueError(f'no exported segmenter in {listed}: train one first')
    return [Network(file, 'segmenter') for file in files]


def segment(segmenter: Network, image: np.ndarray) -> np.ndarray:
    return segmenter(image=resize(image, segmenter.size))['classes']


def spoiled_frame(
    sources: Sequence[Source], rng: np.random.Generator, size: tuple[int, int], kinds: Sequence[damage.Damage]
) -> Labelled:
    """Draw a frame, from another viewpoint and with damage half of the time."""
    frame = load_small(draw(sources, rng, evenness=0.45))
    span = rng.uniform(0.6, 1, 2) if rng.random() < 0.55 else np.ones(2)
    matrix = warps.random_crop(frame.size, size, span, rng, roll_deg=1.0)
    frame = warps.warp(Labelled(frame.image, {'classes': frame.maps['classes']}), matrix, size)
    if rng.random() < 0.1:
        frame = warps.fisheye(frame, rng.uniform(0.5, 1.25))
    image = damage.recolour(frame.image, rng.random() ** 2, rng)
    for _ in range(rng.choice(3, p=[0.45, 0.45, 0.1]) if kinds else 0):
        image = pick(kinds, rng)(image, rng.random(), rng)
    return Labelled(image, frame.maps)


def filled(ids: np.ndarray) -> np.ndarray:
    """Give unlabelled pixels their nearest class, so that gaps do not give true labels away."""
    gaps = ids == IGNORE
    if gaps.all():
        return ids
    _, nearest = cv2.distanceTransformWithLabels(gaps.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return ids[~gaps][nearest - 1]


def roughened(ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Imitate a segmenter that is better than ours: true labels, bent, with a class or two mistaken."""
    height, width = ids.shape
    reach = rng.random() ** 2 * 0.15 * height
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    x, y = (axis + reach * (damage.clouds((width, height), int(rng.integers(2, 12)), rng) - 0.5) for axis in (x, y))
    ids = cv2.remap(ids, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    for _ in range(rng.integers(0, 4)):
        was, becomes = rng.permutation(pick(ALIKE, rng) if rng.random() < 0.7 else COUNT)[:2]
        ids[(ids == was) & (damage.clouds((width, height), 4, rng) > rng.uniform(-0.3, 0.7))] = becomes
    return ids


def with_gaps(ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Leave some classes and patches unlabelled, as a segmenter with fewer classes does."""
    dropped = rng.choice(COUNT, rng.integers(0, 9), replace=False)
    patches = damage.clouds((ids.shape[1], ids.shape[0]), 8, rng) > rng.uniform(0.7, 1.3)
    return np.where(np.isin(ids, dropped[dropped > 2]) | patches, IGNORE, ids).astype(np.uint8)


def any_segmentation(
    frame: Labelled,
    segmenters: Sequence[Network],
    sources: Sequence[Source],
    size: tuple[int, int],
    rng: np.random.Generator,
) -> np.ndarray:
    """Return ids at `size`: mostly a segmenter's, the last one's above all; or true, or another frame's."""
    kind = rng.random()
    if kind < 0.74:
        segmenter = segmenters[-1] if kind < 0.5 else pick(segmenters, rng)
        ids = resize_ids(segment(segmenter, frame.image), size)
    else:
        ids = resize_ids((frame if kind < 0.92 else load_small(draw(sources, rng))).maps['classes'], size)
        ids = filled(ids) if rng.random() < 0.6 else ids
        ids = roughened(ids, rng) if rng.random() < 0.45 else ids
    return with_gaps(ids, rng) if rng.random() < 0.12 else ids
