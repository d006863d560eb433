"""What to simulate: the camera, the road, and what happens when."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from sightline_core.camera import Camera, Mount, Size


@dataclass(frozen=True)
class Rig:
    """A camera on a vehicle."""

    size: Size = (640, 360)
    fisheye: bool = False
    fov_deg: float = 75.0  # Across the width.
    height_m: float = 1.4
    pitch_deg: float = 3.0
    yaw_deg: float = 0.0
    body_share: float = 0.2  # Roughly how much of the picture's height the body fills; 0 for none.

    @classmethod
    def surround(cls, size: Size = (640, 480), yaw_deg: float = 0.0) -> Rig:
        return cls(size, True, 200.0, 0.9, 25.0, yaw_deg, 0.24)

    @property
    def camera(self) -> Camera:
        half = np.radians(self.fov_deg) / 2
        focal = float(self.size[0] / 2 / (half if self.fisheye else np.tan(half)))
        centre = (self.size[0] - 1) / 2, (self.size[1] - 1) / 2
        return Camera(self.size, (focal, focal), centre, 'equidistant' if self.fisheye else 'plumb_bob')

    @property
    def mount(self) -> Mount:
        return Mount.at((0, 0, self.height_m), self.yaw_deg, self.pitch_deg)


@dataclass(frozen=True)
class Conditions:
    """The state of the world at one time."""

    light: float = 1.0  # 1 by day, about 0.15 at night.
    fog: float = 0.0  # 0 to 1.
    glaze: float = 0.0  # 0 to 1; from about 0.6 it saturates.
    bump_deg: tuple[float, float, float] = (0.0, 0.0, 0.0)  # Yaw, pitch and roll of the camera on its mount.
    lanes_left: float = 0.0  # How many lanes the vehicle has moved to the left.


@dataclass(frozen=True)
class Scenario:
    """A whole drive. The seed picks the road, the weather and the vehicle."""

    seed: int = 0
    rig: Rig = field(default_factory=Rig)
    duration_s: float = 10.0
    fps: float = 15.0
    speed_mps: float = 18.0
    truck_ahead_m: float | None = None  # Follow a truck at this distance.
    schedule: Callable[[float], Conditions] = lambda time_s: Conditions()


def ramp(time_s: float, start_s: float, end_s: float, fade_s: float = 1.0) -> float:
    """Rise smoothly from 0 to 1 at `start_s`, and fall again before `end_s`."""
    share = float(np.clip(min(time_s - start_s, end_s - time_s) / fade_s, 0, 1))
    return share * share * (3 - 2 * share)


def _demo(time_s: float) -> Conditions:
    return Conditions(
        light=1 - 0.2 * ramp(time_s, 12, 99, 10),
        glaze=ramp(time_s, 8, 14),
        fog=ramp(time_s, 15, 20, 1.5),
        bump_deg=(0.8, -1.6, 0.0) if time_s >= 23 else (0.0, 0.0, 0.0),
        lanes_left=ramp(time_s, 3, 99, 4),
    )


SCENARIOS = {
    'demo': Scenario(7, Rig((960, 540)), 29.0, schedule=_demo),
    'clean': Scenario(7),
    'bump': Scenario(7, duration_s=14.0, schedule=lambda t: Conditions(bump_deg=(0.0, 1.5 * (t >= 8), 0.0))),
    'glaze': Scenario(7, schedule=lambda t: Conditions(glaze=0.9)),
    'fisheye': Scenario(3, Rig.surround(), speed_mps=8.0),
}
