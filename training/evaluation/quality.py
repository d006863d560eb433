"""How well a monitor's scores follow the true mIoU."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from failure_monitor_node import QualityMonitor, QualityParameters
from failure_monitor_node.calibration import Calibration
from failure_monitor_node.classes import frame_miou
from sightline_core.frame import Frame
from sightline_core.network import Network
from training.data import damage
from training.data.samples import having, Labelled, load, pick, Source
from training.data.segmentations import segment

THRESHOLD = 0.5


def auroc(scores: np.ndarray, positive: np.ndarray) -> float:
    count, others = int(positive.sum()), int((~positive).sum())
    return float((rankdata(scores)[positive].sum() - count * (count + 1) / 2) / max(count * others, 1))


def frames(sources: Sequence[Source], kinds: Sequence[damage.Damage] = (), every: int = 2) -> Iterator[Labelled]:
    """Yield the labelled frames, one in `every` with damage of a strength from 0.2 to 1."""
    rng = np.random.default_rng(0)
    for index, sample in enumerate(sample for source in having(sources, 'classes') for sample in source.samples):
        frame = load(sample)
        if kinds and index % every == 0:
            frame = Labelled(pick(kinds, rng)(frame.image, rng.uniform(0.2, 1), rng), frame.maps)
        yield frame


def open_monitor(exported: Path) -> QualityMonitor:
    return QualityMonitor(QualityParameters(weights=str(exported), outside=True))


def judged(monitor: QualityMonitor, segmenter: Network, labelled: Iterable[Labelled]) -> np.ndarray:
    """Return a row of (true mIoU, score, low, high) for each frame."""
    rows = []
    for frame in labelled:
        ids = segment(segmenter, frame.image)
        quality = monitor.judge(Frame.of(frame.image), ids)
        rows.append((frame_miou(frame.maps['classes'], ids), quality.miou, quality.low, quality.high))
    return np.array(rows).reshape(-1, 4)


def figures_of(rows: np.ndarray) -> dict[str, float]:
    true, score, low, high = rows.T
    failed, called = true < THRESHOLD, score < THRESHOLD
    return {
        'error': float(np.abs(score - true).mean()),
        "constant's error": float(np.abs(np.median(true) - true).mean()),
        'Pearson': float(np.corrcoef(score, true)[0, 1]) if score.std() and true.std() else 0.0,
        'accuracy': float((failed == called).mean()),
        "constant's accuracy": float(max(failed.mean(), 1 - failed.mean())),
        'AUROC': auroc(-score, failed),
        'precision': float((failed & called).sum() / max(called.sum(), 1)),
        'recall': float((failed & called).sum() / max(failed.sum(), 1)),
        'good called failures': float((called & (true >= 0.6)).sum() / max((true >= 0.6).sum(), 1)),
        'inside interval': float(((low <= true) & (true <= high)).mean()),
    }


def calibrate(exported: Path, segmenter: Network, sources: Sequence[Source]) -> dict[str, float]:
    """Fit three numbers on `val`, with the kinds of damage that were trained on."""
    rows = judged(open_monitor(exported), segmenter, frames(sources, damage.TRAINED))
    return asdict(Calibration.fit(rows[:, 1:], rows[:, 0]) if len(rows) else Calibration())


def evaluate(
    exported: Path, segmenter: Network, sources: Sequence[Source], kinds: Sequence[damage.Damage] = damage.TRAINED
) -> dict[str, float]:
    rows = judged(open_monitor(exported), segmenter, frames(sources, kinds))
    figures = figures_of(rows) if len(rows) else {'error': np.nan}
    return {'score': 1 - figures['error'], **figures}
