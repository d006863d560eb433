"""Camera models, as REP 104 describes them. Rays are in the optical frame: x right, y down, z forward."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
import difflib
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sightline_core.errors import SightlineError, unknown
from sightline_core.files import read_yaml

Size = tuple[int, int]  # Width, height.
COEFFICIENTS = {'plumb_bob': 5, 'rational_polynomial': 8, 'equidistant': 4}
KEYS = ('image_width', 'image_height', 'camera_matrix', 'distortion_model', 'distortion_coefficients')
OPTICAL_TO_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # Body axes: x forward, y left, z up.


def rescale(points: np.ndarray, source: Size, target: Size) -> np.ndarray:
    """Move pixel coordinates from one size of a picture to another."""
    return (points + 0.5) * np.divide(target, source) - 0.5


def rotation(yaw_deg: float, pitch_deg: float, roll_deg: float) -> np.ndarray:
    """Return the REP 103 rotation: yaw to the left, pitch down and roll clockwise are positive."""
    z, y, x = (cv2.Rodrigues(axis)[0] for axis in np.diag(np.radians([roll_deg, pitch_deg, yaw_deg]))[::-1].copy())
    return z @ y @ x


@dataclass(frozen=True)
class Camera:
    """Intrinsics for pictures of one size."""

    size: Size
    focal: tuple[float, float]
    centre: tuple[float, float]
    model: str = 'plumb_bob'
    distortion: tuple[float, ...] = ()

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.focal[0], 0, self.centre[0]], [0, self.focal[1], self.centre[1]], [0, 0, 1]])

    @property
    def _coefficients(self) -> np.ndarray:
        return np.array([*self.distortion, *[0.0] * 8])[:8]

    def resized(self, size: Size) -> Camera:
        x, y = rescale(np.array(self.centre), self.size, size)
        focal = self.focal[0] * size[0] / self.size[0], self.focal[1] * size[1] / self.size[1]
        return replace(self, size=size, focal=focal, centre=(float(x), float(y)))

    def fitted(self, size: Size) -> Camera | None:
        """Return the model for frames of this size, or None if their shape shows that it is not theirs."""
        stretch = size[0] * self.size[1] / (size[1] * self.size[0])
        return self.resized(size) if abs(stretch - 1) < 0.01 else None

    def _bent(self, angle: np.ndarray) -> np.ndarray:
        return angle * np.polyval([*self._coefficients[3::-1], 1], angle * angle)

    def project(self, rays: np.ndarray) -> np.ndarray:
        """Turn (n, 3) rays into (n, 2) pixels. A pinhole camera gives NaN for what lies behind it."""
        if self.model == 'equidistant':
            off_axis = np.maximum(np.hypot(rays[:, 0], rays[:, 1]), 1e-12)
            plane = rays[:, :2] * (self._bent(np.arctan2(off_axis, rays[:, 2])) / off_axis)[:, None]
            return plane * self.focal + self.centre
        x, y = (rays[:, :2] / np.where(rays[:, 2:] > 1e-6, rays[:, 2:], np.nan)).T
        if any(self.distortion):
            k1, k2, p1, p2, k3, k4, k5, k6 = self._coefficients
            r2 = x * x + y * y
            gain = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
            x, y = (
                x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                y * gain + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y,
            )
        return np.stack([x, y], 1) * self.focal + self.centre

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Turn (n, 2) pixels into (n, 3) unit rays."""
        plane = (pixels - self.centre) / self.focal
        if self.model == 'equidistant':
            radius = np.maximum(np.hypot(*plane.T), 1e-12)
            angles = np.linspace(0, np.pi, 2000)
            angle = np.interp(radius, np.maximum.accumulate(self._bent(angles)), angles)
            return np.column_stack([plane * (np.sin(angle) / radius)[:, None], np.cos(angle)])
        if any(self.distortion):
            for _ in range(12):  # Newton's method: OpenCV's fixed-point one diverges in a wide lens's corners.
                x, along_x, along_y = (
                    self.project(np.column_stack([plane + step, np.ones(len(plane))]))
                    for step in ((0, 0), (1e-6, 0), (0, 1e-6))
                )
                slope = np.stack([along_x - x, along_y - x], 2) / 1e-6
                plane = plane + np.clip(np.linalg.solve(slope, (pixels - x)[..., None])[..., 0], -0.3, 0.3)
        rays = np.column_stack([plane, np.ones(len(plane))])
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Mount:
    """Where a camera sits in a frame whose origin is on the ground."""

    position_m: np.ndarray
    optical_to_ground: np.ndarray

    @classmethod
    def at(cls, position_m: Sequence[float], yaw_deg: float = 0, pitch_deg: float = 0, roll_deg: float = 0) -> Mount:
        return cls(np.array(position_m, float), rotation(yaw_deg, pitch_deg, roll_deg) @ OPTICAL_TO_BODY)


def _camera(size: Size, k: Sequence[float], model: str, d: Sequence[float]) -> Camera | None:
    if len(k) != 9:
        raise SightlineError(f'the camera matrix has {len(k)} values, not 9')
    if k[0] == 0:
        return None
    # Old files name no model, and mean plumb_bob. Four or eight coefficients could be another's.
    if not model and len(d) != COEFFICIENTS['plumb_bob'] and any(d):
        raise SightlineError(f'distortion_model is missing or empty, and {len(d)} coefficients leave the model open')
    model = model or 'plumb_bob'
    if model not in COEFFICIENTS:
        raise SightlineError(unknown('distortion model', model, COEFFICIENTS))
    if any(d[COEFFICIENTS[model] :]):
        raise SightlineError(f'{model} takes {COEFFICIENTS[model]} distortion coefficients, not {len(d)}')
    if min(*size, k[0], k[4]) <= 0 or not np.isfinite([*k, *d]).all():
        raise SightlineError('the image size and the focal lengths must be positive numbers')
    distortion = tuple(float(value) for value in d[: COEFFICIENTS[model]])
    return Camera(size, (float(k[0]), float(k[4])), (float(k[2]), float(k[5])), model, distortion)


def camera_from_info(info: Any) -> Camera | None:
    """Read a CameraInfo of ROS 1 or 2, with its crop and binning. None means uncalibrated."""
    k, d = (info.k, info.d) if hasattr(info, 'k') else (info.K, info.D)
    camera = _camera((int(info.width), int(info.height)), list(k), info.distortion_model, list(d))
    if camera is None:
        return None
    if info.roi.width and info.roi.height:
        centre = camera.centre[0] - info.roi.x_offset, camera.centre[1] - info.roi.y_offset
        camera = replace(camera, size=(int(info.roi.width), int(info.roi.height)), centre=centre)
    return camera.resized((camera.size[0] // max(info.binning_x, 1), camera.size[1] // max(info.binning_y, 1)))


def read_calibration(path: Path) -> Camera | None:
    """Read a camera_info YAML file. None means uncalibrated."""
    document = read_yaml(path)
    try:
        size = int(document['image_width']), int(document['image_height'])
        k, d = ([float(v) for v in document[key]['data']] for key in ('camera_matrix', 'distortion_coefficients'))
        return _camera(size, k, str(document.get('distortion_model') or ''), d)
    except KeyError as error:
        missing = error.args[0]
        mistyped = difflib.get_close_matches(missing, [key for key in map(str, document) if key not in KEYS], 1, 0.75)
        cause = unknown('key', mistyped[0], [missing]) if mistyped else f'the key {error} is missing'
        raise SightlineError(f'{path}: {cause}') from None
    except (TypeError, ValueError, OverflowError) as error:
        raise SightlineError(f'{path}: {error}') from None
