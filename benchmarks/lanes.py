"""`python -m benchmarks.lanes [f1|clips|modes|offset|scnn]...`: the figures of docs/lanes.md."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
import sys

import cv2
import numpy as np

from benchmarks import drives
from benchmarks.drives import Row, Timed
from lane_deglaze_node import LaneMonitor, LaneParameters, Lanes
from sightline_core.frame import Frame
from sightline_tools.simulator import Drive, Rig, Scenario
from training.data.folders import read_reference
from training.data.samples import having, load
from training.evaluation.lanes import count_matches, evaluate, f1

MODES = ('none', 'fill', 'fill_flow', 'layers')
SETTLED_S = 3.0


def run(frames: Sequence[Timed], mode: str = 'layers', weights: str = '') -> list[Lanes]:
    monitor = LaneMonitor(LaneParameters(deglaze=mode, weights=weights))
    return [monitor.process(Frame.of(picture, time_s)) for time_s, picture in frames]


def single_frames() -> Iterator[Row]:
    yield from evaluate(LaneMonitor().network.path, read_reference(drives.data(), 'val')).items()


def _clip(name: str, duration_s: float) -> list[Timed]:
    frames = drives.clip(name, 2, 640)[: round(duration_s * drives.CLIP_FPS / 2)]
    return [(2 * index / drives.CLIP_FPS, picture) for index, picture in enumerate(frames)]


def _squared_error(lanes: Lanes, given: np.ndarray, clean: np.ndarray, where: np.ndarray | None = None) -> float:
    mask = None if where is None else where.view(np.uint8)
    count = clean.size if where is None else 3 * where.sum()
    return float(cv2.norm(lanes.restored.applied_to(given), clean, cv2.NORM_L2SQR, mask) / count)


def _psnr(errors: Sequence[float]) -> float:
    return float(10 * np.log10(255**2 / max(float(np.mean(errors)), 1e-3)))


def clips() -> Iterator[Row]:
    for name in drives.CLIPS:
        frames = _clip(name, 20)
        results = run(frames)
        both = np.mean([{-1, 1} <= {line.position for line in lanes.lines} for lanes in results])
        errors = [_squared_error(lanes, picture, picture) for lanes, (_, picture) in zip(results, frames)]
        yield name, float(both), _psnr(errors), max(lanes.glaze for lanes in results)


def _labelled_drives() -> Iterator[tuple[list[Timed], list[Sequence[np.ndarray]], np.ndarray]]:
    """The labelled `val` frames, played at 5 Hz: one camera each, but with jumps between frames."""
    for source in having(read_reference(drives.data(), 'val'), 'lanes'):
        frames = [load(sample) for sample in source.samples]
        frames = [frame.resized((frame.size[0] // 2, frame.size[1] // 2)) for frame in frames[-15:] + frames]
        yield (
            [(i / 5, f.image) for i, f in enumerate(frames)],
            [f.lanes or [] for f in frames],
            frames[0].maps['ego'] == 0,
        )


def _with_glaze(frames: Sequence[Timed], kind: int) -> tuple[list[Timed], np.ndarray]:
    layer = drives.glaze_shape(frames[0][1].shape[1::-1], kind)
    return [(time_s, drives.glazed(picture, layer, time_s)) for time_s, picture in frames], layer[..., 0] > 25


def labelled_f1(mode: str, glazed: bool, weights: str = '') -> float:
    counts = []
    for index, (frames, truths, scene) in enumerate(_labelled_drives()):
        for given in (_with_glaze(frames, kind)[0] for kind in (index, index + 2)) if glazed else [frames]:
            for lanes, truth, (time_s, _) in zip(run(given, mode, weights), truths, given):
                if time_s >= SETTLED_S:
                    counts.append(count_matches([line.points for line in lanes.lines], truth, scene))
    return f1(counts)


def scnn() -> Iterator[Row]:
    for mode in MODES[:3]:
        yield mode, labelled_f1(mode, True, f'runs/scnn_{mode}/lanes.onnx')


def modes() -> Iterator[Row]:
    """The clips have no labels, so there the truth is what the detector finds with no glaze."""
    videos = [_clip(name, 6.5) for name in drives.CLIPS[:4]]
    plain = [[[line.points for line in lanes.lines] for lanes in run(frames, 'none')] for frames in videos]
    for mode in MODES:
        errors, harm, kept = [], [], []
        for kind, (frames, truths) in enumerate(zip(videos, plain)):
            spoiled, where = _with_glaze(frames, kind)
            for lanes, (time_s, given), (_, clean), truth in zip(run(spoiled, mode), spoiled, frames, truths):
                if time_s >= SETTLED_S:
                    errors.append(_squared_error(lanes, given, clean, where))
                    kept.append(count_matches([line.points for line in lanes.lines], truth, np.ones_like(where)))
            harm += [_squared_error(lanes, p, p) for lanes, (_, p) in zip(run(frames, mode), frames)]
        yield mode, _psnr(errors), f1(kept), labelled_f1(mode, True), labelled_f1(mode, False), _psnr(harm)


def offset() -> Iterator[Row]:
    rig, errors = Rig(), []
    for seed in range(20, 26):
        monitor = LaneMonitor(LaneParameters(mount_height_m=rig.height_m, mount_pitch_deg=rig.pitch_deg))
        for truth in Drive(Scenario(seed, rig, fps=3)):
            lanes = monitor.process(Frame.of(truth.image, truth.time_s, rig.camera))
            found = lanes.lateral_offset_m, lanes.lane_width_m, lanes.curvature_per_m
            errors.append(np.abs(np.subtract(found, (truth.lateral_offset_m, truth.lane_width_m, truth.curvature))))
    for name, values in zip(
        ('lateral offset (m)', 'lane width (m)', 'curvature (1/km)'), np.array(errors).T * [[1], [1], [1e3]]
    ):
        yield name, float(np.nanmean(values)), float(np.nanpercentile(values, 95)), float(np.isfinite(values).mean())


PARTS = {
    'f1': (single_frames, ('Single frames', 'Value')),
    'clips': (clips, ('Clip', 'Both own lines found', 'Deglazed against input (dB)', 'Most glaze')),
    'modes': (
        modes,
        ('Mode', 'Glazed area (dB)', 'F1, glazed clips', 'F1, glazed val', 'F1, clean val', 'Clean clips (dB)'),
    ),
    'scnn': (scnn, ('Mode', 'F1 of runs/scnn_MODE, glazed val')),
    'offset': (offset, ('Simulator', 'Mean error', '95th percentile', 'Share of frames measured')),
}

if __name__ == '__main__':
    cv2.setNumThreads(1)
    for part in sys.argv[1:] or [name for name in PARTS if name != 'scnn']:
        drives.table(PARTS[part][1], PARTS[part][0]())
