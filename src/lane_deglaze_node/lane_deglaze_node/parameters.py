"""The lane node's parameters."""

from __future__ import annotations

from dataclasses import dataclass

from sightline_core.camera import Mount
from sightline_core.parameters import NetworkParameters, parameter


@dataclass(frozen=True)
class LaneParameters(NetworkParameters):
    deglaze: str = parameter('layers', 'How glaze is removed.', choices=('none', 'fill', 'fill_flow', 'layers'))
    glaze_weights: str = parameter('', 'ONNX file of the glaze network; empty for the shipped one.', is_path=True)
    glaze_threshold: float = parameter(0.2, 'Glazed share of the road view that raises `glaze`.', (0, 1))
    min_confidence: float = parameter(0.6, 'Lines that the network is less sure of are dropped.', (0, 1))
    bridge_s: float = parameter(0.4, 'How long a tracked line outlives its last sighting.', (0, 5))
    ground_frame: str = parameter('base_link', 'Frame of the lanes in metres. Its origin must be on the ground.')
    mount_height_m: float = parameter(0.0, 'Height of the camera. At 0 the mount comes from `/tf_static`.', (0, 10))
    mount_x_m: float = parameter(0.0, 'How far the camera is ahead of the origin.', (-30, 30))
    mount_y_m: float = parameter(0.0, 'How far the camera is left of the origin.', (-10, 10))
    mount_yaw_deg: float = parameter(0.0, 'Turn of the camera to the left.', (-180, 180))
    mount_pitch_deg: float = parameter(0.0, 'Tilt of the camera towards the ground.', (-90, 90))
    mount_roll_deg: float = parameter(0.0, 'Roll of the camera, clockwise from behind.', (-180, 180))

    @property
    def mount(self) -> Mount | None:
        if not self.mount_height_m:
            return None
        position_m = self.mount_x_m, self.mount_y_m, self.mount_height_m
        return Mount.at(position_m, self.mount_yaw_deg, self.mount_pitch_deg, self.mount_roll_deg)
