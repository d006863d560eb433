"""`python -m training.harvest BAG... --out FOLDER`: masks refined over your own drives, as training data."""

from __future__ import annotations

import argparse
from collections import defaultdict
from pathlib import Path
import sys
import zlib

import cv2
import numpy as np

from ego_mask_node import EgoBody
from sightline_core.drawing import canvas, size_of
from sightline_tools.offline.job import Job, Options
from sightline_tools.offline.output import write_png
from training.data.samples import BODY, BORDER, IGNORE

STRETCH_S = 30.0  # The mask at the end of a stretch labels all its frames.
LEAST_CONFIDENCE = 0.8


def label_of(body: EgoBody, size: tuple[int, int]) -> np.ndarray:
    blocked = body.outline.mask(size) > 0
    border = cv2.resize(body.outline.border.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    label = (blocked * np.where(border, BORDER, BODY)).astype(np.uint8)
    label[cv2.morphologyEx(label, cv2.MORPH_GRADIENT, np.ones((2, 2))) > 0] = IGNORE
    return label


def harvest(bag: Path, out: Path, vehicle: str | None = None, every_s: float = 1.0) -> int:
    """Keep only frames taken while the camera was `aligned`: then the drive has confirmed the mask's outline."""
    bodies: dict[str, EgoBody] = {}
    waiting: defaultdict[str, list[tuple[float, int, np.ndarray]]] = defaultdict(list)
    written, prefix = 0, f'{bag.stem}-{zlib.crc32(str(bag.absolute()).encode()):08x}'

    def flush(camera: str) -> None:
        nonlocal written
        for _, index, picture in waiting.pop(camera, []) if bodies[camera].confidence >= LEAST_CONFIDENCE else ():
            write_png(out / 'images' / f'{prefix}-{camera}-{index:06d}.png', picture)
            write_png(out / 'ego' / f'{prefix}-{camera}-{index:06d}.png', label_of(bodies[camera], size_of(picture)))
            written += 1
        waiting.pop(camera, None)

    for outcome in Job(bag, Options(vehicle, 'ego')):
        if outcome.ego:
            bodies[outcome.camera] = outcome.ego
        if not (outcome.alignment and outcome.frame):
            continue
        kept = waiting[outcome.camera]
        if outcome.alignment.state != 'aligned':
            kept.clear()
        elif not kept or outcome.time_s - kept[-1][0] >= every_s:
            kept.append((outcome.time_s, outcome.index, canvas(outcome.frame, 832)))
            if outcome.time_s - kept[0][0] >= STRETCH_S:
                flush(outcome.camera)
    for camera in bodies:
        flush(camera)
    return written


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('bags', type=Path, nargs='+')
    parser.add_argument('--out', type=Path, required=True)
    parser.add_argument('--vehicle')
    parser.add_argument('--every-s', type=float, default=1.0, help='time between kept frames')
    args = parser.parse_args()
    try:
        for bag in args.bags:
            print(f'{bag}: {harvest(bag, args.out, args.vehicle, args.every_s)} frames with a confirmed mask')
    except (ValueError, OSError) as error:
        print(f'training: {error}', file=sys.stderr)
        return 1
    return 0


if __name__ == '__main__':
    sys.exit(main())
