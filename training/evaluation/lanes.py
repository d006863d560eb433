"""Lane F1 by CULane's rule."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from lane_deglaze_node import LaneMonitor, LaneParameters
from sightline_core.frame import Frame
from training.data.samples import having, load, SCENE, Source


def _strokes(lines: Iterable[np.ndarray], scene: np.ndarray) -> list[np.ndarray]:
    width = max(round(30 * scene.shape[0] / 590), 1)
    drawn = (
        cv2.polylines(np.zeros_like(scene), [p.round().astype(np.int32)], False, (1,), width) & scene for p in lines
    )
    return [stroke for stroke in drawn if cv2.countNonZero(stroke)]


def count_matches(found: Iterable[np.ndarray], true: Iterable[np.ndarray], scene: np.ndarray) -> np.ndarray:
    """Return (matched, found, true) for one frame. Both sides are cut to `scene` first."""
    ours, theirs = (_strokes(lines, scene.astype(np.uint8)) for lines in (found, true))
    ious = np.array([cv2.countNonZero(a & b) / cv2.countNonZero(a | b) for a in ours for b in theirs])
    ious = ious.reshape(len(ours), len(theirs))
    return np.array([(ious[linear_sum_assignment(ious, maximize=True)] >= 0.5).sum(), len(ours), len(theirs)])


def f1(counts: Iterable[np.ndarray]) -> float:
    matched, found, true = np.sum(list(counts), 0)
    return float(2 * matched / max(found + true, 1))


def evaluate(exported: Path, sources: Sequence[Source]) -> dict[str, float]:
    """Each frame stands alone, with no tracking and no ego mask."""
    figures = {}
    for source in having(sources, 'lanes'):
        counts = []
        for frame in map(load, source.samples):
            lanes = LaneMonitor(LaneParameters(weights=str(exported))).process(Frame.of(frame.image))
            scene = frame.maps.get('ego', np.zeros(frame.size[::-1])) == SCENE
            counts.append(count_matches([line.points for line in lanes.lines], frame.lanes or [], scene))
        figures[f'{source.name} F1'] = f1(counts)
    return {'score': float(np.mean(list(figures.values()))) if figures else np.nan, **figures}
