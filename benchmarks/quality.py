"""`python -m benchmarks.quality [--outside FILE] [--plot FILE]`: the figures of docs/quality.md."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks import drives
from failure_monitor_node import QualityMonitor
from failure_monitor_node.classes import frame_miou, resize_ids
from sightline_core.frame import Frame
from sightline_core.network import Network
from training.data import damage, warps
from training.data.folders import read_reference
from training.data.samples import IGNORE, Labelled, Source
from training.evaluation.quality import auroc, figures_of, frames, judged, THRESHOLD

PIXEL_GRID = (96, 48)


def built_in(monitor: QualityMonitor, labelled: Iterable[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    """Return (true, score, low, high, softmax confidence) by frame, and (wrong, error, 1 - confidence) by pixel."""
    segmenter, rows, pixels = monitor.networks[1], [], []
    for item in labelled:
        frame = Frame.of(item.image)
        output = segmenter(image=frame.resized(segmenter.size))
        quality, truth = monitor.judge(frame, output['classes']), item.maps['classes']
        true = frame_miou(truth, output['classes'])
        rows.append((true, quality.miou, quality.low, quality.high, output['confidence'].mean()))
        truth, ids = resize_ids(truth, PIXEL_GRID), resize_ids(output['classes'], PIXEL_GRID)
        maps = truth != ids, quality.error_map(PIXEL_GRID), 1 - cv2.resize(output['confidence'], PIXEL_GRID)
        pixels.append(np.dstack(maps)[truth != IGNORE])  # type: ignore[arg-type]
    return np.array(rows), np.concatenate(pixels)


def report(name: str, rows: np.ndarray, pixels: np.ndarray | None = None) -> None:
    figures = figures_of(rows[:, :4])
    if pixels is not None:
        true, confidence = rows[:, 0], rows[:, 4]
        fitted = np.polyval(np.polyfit(confidence, true, 1), confidence)  # On these very frames, which flatters it.
        softmax = figures_of(np.column_stack([true, *[fitted] * 3]))
        figures |= {f'softmax {key}': softmax[key] for key in ('error', 'Pearson', 'accuracy', 'AUROC')}
        figures['pixel AUROC'], figures['softmax pixel AUROC'] = (auroc(pixels[:, k], pixels[:, 0] > 0) for k in (1, 2))
    drives.table(
        (f'{name}: {len(rows)} frames, {(rows[:, 0] < THRESHOLD).mean():.0%} failures', 'Value'), figures.items()
    )


def told_apart(monitor: QualityMonitor, sources: list[Source]) -> Iterator[tuple[str, float, float]]:
    items = list(islice(frames(sources), 0, None, 4))
    fewer = np.arange(256, dtype=np.uint8)
    fewer[[3, 4, 9, 12, 14, 15]], fewer[[5, 6, 7, 16, 17, 18]] = (2, 2, 8, 11, 13, 13), IGNORE
    for name, table in (('all classes', np.arange(256, dtype=np.uint8)), ('7 classes, the rest 255', fewer)):
        own, other = (
            [monitor.judge(Frame.of(a.image), table[b.maps['classes']]).failure for a, b in zip(items, partners)]
            for partners in (items, items[7:] + items[:7])
        )
        yield name, 1 - float(np.mean(own)), float(np.mean(other))


def plot(rows: np.ndarray, path: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure((4.6, 4.4), dpi=110, layout='tight').subplots(subplot_kw={'xlim': (0, 1), 'ylim': (0, 1)})
    for name, part, colour in (('clean', rows[1::2], '#2563c9'), ('damage not trained on', rows[::2], '#d9730d')):
        axes.scatter(part[:, 0], part[:, 1], 9, colour, alpha=0.65, linewidths=0, label=name)
    axes.plot((0, 1), (0, 1), color='grey', linewidth=0.8)
    axes.set(xlabel='true mIoU', ylabel='predicted mIoU')
    axes.legend(frameon=False)
    axes.figure.savefig(path)  # type: ignore[union-attr]


def with_built_in(monitor: QualityMonitor, sources: list[Source], plot_file: Path | None) -> None:
    report('Clean cityscapes/val', *built_in(monitor, frames(sources[:1])))
    rows, pixels = built_in(monitor, frames(sources, damage.UNSEEN))
    report('Mix', rows, pixels)
    if plot_file:
        plot(rows, plot_file)
    bent = (warps.fisheye(frame, 1.1) for frame in islice(frames(sources, damage.UNSEEN), 0, None, 3))
    report('Mix, fisheye-warped', *built_in(monitor, bent))
    drives.table(('True labels', 'Own: no failure', "Another frame's: failure"), told_apart(monitor, sources))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        '--outside', type=Path, action='append', default=[], help='judge this export of another segmenter'
    )
    parser.add_argument('--plot', type=Path)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    monitor, sources = QualityMonitor(), read_reference(drives.data(), 'val')
    if not args.outside:
        with_built_in(monitor, sources, args.plot)
    for path in args.outside:
        for name, kinds in (('Mix', damage.UNSEEN), ('Clean', ()), ('Rain and haze', (damage.rain, damage.haze))):
            report(f'{name}, {path}', judged(monitor, Network(path, 'segmenter'), frames(sources, kinds)))


if __name__ == '__main__':
    main()
