"""`sightline calibrate`: fit the quality score and its interval to the user's own labelled frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from failure_monitor_node import QualityMonitor, QualityParameters
from failure_monitor_node.calibration import Calibration
from failure_monitor_node.classes import frame_miou, read_class_map
from sightline_core.decoder import Decoder
from sightline_core.errors import BadFrameError, SightlineError
from sightline_core.frame import Frame
from sightline_core.metadata import with_metadata
from sightline_core.packets import Packet
from sightline_tools.inputs.media import pictures_in, read_packet
from sightline_tools.offline.output import progress
from sightline_tools.vehicle import adjusted, CameraSetup, Vehicle

FEWEST_FRAMES = 20


def _partners(images: list[Path], folder: Path) -> list[Packet]:
    files = {path.stem: path for path in pictures_in(folder)}
    for image in images:
        if image.stem not in files:
            raise SightlineError(f'{folder} has no picture for {image.name}')
    return [read_packet(files[image.stem]) for image in images]


def calibrate(folder: Path, segmentation: Path | None, settings: Sequence[str], out: Path) -> str:
    images = pictures_in(folder / 'images')
    if len(images) < FEWEST_FRAMES:
        raise SightlineError(f'{folder / "images"} has {len(images)} frames; a calibration needs {FEWEST_FRAMES}')
    given = adjusted(Vehicle('', [CameraSetup('camera', {})]), 'quality', settings).cameras[0].nodes['quality']
    monitor = QualityMonitor(QualityParameters(**{**given, 'outside': segmentation is not None}))
    before, monitor.calibration = monitor.calibration, Calibration()
    truths, outside = _partners(images, folder / 'classes'), segmentation and _partners(images, segmentation)
    rows, train_ids = [], read_class_map('')
    with progress(len(images), 'judging') as bar:
        for index, image in enumerate(images):
            try:
                frame = Frame.of(Decoder().decode(read_packet(image)), 1000.0 * index)
                truth = train_ids[Decoder().decode_ids(truths[index])]
                quality = (
                    monitor.process_pair(frame, Decoder().decode_ids(outside[index]))
                    if outside
                    else monitor.process(frame)
                )
            except BadFrameError as error:
                raise SightlineError(f'{image.stem}: {error}') from None
            assert quality is not None and quality.ids is not None
            rows.append((frame_miou(truth, quality.ids), quality.miou, quality.low, quality.high))
            bar.update()
    true, raw = np.array(rows)[:, 0], np.array(rows)[:, 1:]
    fitted = Calibration.fit(raw, true)
    with_metadata(monitor.network.path, out, calibration=asdict(fitted))
    was, now = (np.abs([calibration.apply(*row)[0] for row in raw] - true).mean() for calibration in (before, fitted))
    constant = np.abs(np.median(true) - true).mean()
    return (
        f'mean error on these {len(true)} frames: {was:.3f} before, {now:.3f} after, {constant:.3f} for the best '
        f'constant. Use it with the parameter quality.weights: {out}'
    )
