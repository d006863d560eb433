"""Ego IoU on single frames."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ego_mask_node import EgoMonitor, EgoParameters
from sightline_core.frame import Frame
from training.data.samples import BODY, having, load, SCENE, Source

LEAST_BODY = 0.02


def ego_iou(mask: np.ndarray, label: np.ndarray) -> float:
    """Body pixels against the mask, leaving out the lens border and what is unsure."""
    body, masked = label == BODY, (mask > 0) & (label <= BODY)
    return float((body & masked).sum() / max((body | masked).sum(), 1))


def evaluate(exported: Path, sources: Sequence[Source]) -> dict[str, float]:
    figures, masked_scene = {}, []
    for source in having(sources, 'ego'):
        ious = []
        for frame in map(load, source.samples):
            monitor, label = EgoMonitor(EgoParameters(weights=str(exported))), frame.maps['ego']
            monitor.process(Frame.of(frame.image))
            assert monitor.body is not None
            if (label == BODY).mean() >= LEAST_BODY:
                ious.append(ego_iou(monitor.body.mask, label))
            elif not (label == BODY).any():
                masked_scene.append((monitor.body.mask[label == SCENE] > 0).mean())
        if ious:
            figures[f'{source.name} IoU'] = float(np.mean(ious))
    score = float(np.mean(list(figures.values()))) if figures else np.nan
    if masked_scene:
        figures['scene masked with no body'] = float(np.mean(masked_scene))
    return {'score': score, **figures}
