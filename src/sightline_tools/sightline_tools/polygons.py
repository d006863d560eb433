"""`sightline polygons`: a mask as the polygon file that Autoware's StreamPETR node reads."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
import yaml

from ego_mask_node.body import polygons_of
from sightline_core.camera import read_calibration
from sightline_core.decoder import Decoder
from sightline_core.errors import SightlineError
from sightline_core.files import write_atomically
from sightline_tools.inputs.media import read_packet


def _undistorted(mask: np.ndarray, calibration: Path) -> np.ndarray:
    """Autoware masks after it undistorts. The undistorted picture is taken to keep the camera matrix."""
    height, width = mask.shape
    camera = read_calibration(calibration)
    camera = camera and camera.fitted((width, height))
    if camera is None:
        raise SightlineError(f'{calibration}: not a calibration for a {width}x{height} picture')
    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), 2).reshape(-1, 2)
    source = camera.project(np.column_stack([(pixels - camera.centre) / camera.focal, np.ones(len(pixels))]))
    x, y = source.T.reshape(2, height, width).astype(np.float32)
    return cv2.remap(mask, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def write_polygons(mask_file: Path, calibration: Path | None, out: Path) -> int:
    mask = (Decoder().decode_ids(read_packet(mask_file)) > 0).astype(np.uint8)
    mask = _undistorted(mask, calibration) if calibration else mask
    limit = np.array(mask.shape[::-1]) - 1
    polygons = [
        {'points': (p / limit).round(4).ravel().tolist(), 'normalized': True} for p in polygons_of(mask) if len(p) > 2
    ]
    write_atomically(out, yaml.safe_dump({'polygons': polygons}, default_flow_style=None, sort_keys=False).encode())
    return len(polygons)
