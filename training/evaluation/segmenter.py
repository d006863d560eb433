"""Data-set mIoU."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from failure_monitor_node.classes import class_ious, confusion, NAMES
from sightline_core.network import Network
from training.data.samples import having, load, Source
from training.data.segmentations import segment


def evaluate(exported: Path, sources: Sequence[Source]) -> dict[str, float]:
    network, figures, scores = Network(exported, 'segmenter'), {}, []
    for source in having(sources, 'classes'):
        counts = sum(confusion(f.maps['classes'], segment(network, f.image)) for f in map(load, source.samples))
        ious = class_ious(np.asarray(counts), least_share=0)
        scores.append(float(np.nanmean(ious)))
        figures[f'{source.name} mIoU'] = scores[-1]
        figures.update({f'{source.name} {name}': float(ious[NAMES.index(name)]) for name in ('person', 'rider')})
    return {'score': float(np.mean(scores)) if scores else np.nan, **figures}
