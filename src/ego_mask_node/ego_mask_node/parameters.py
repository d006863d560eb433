"""The ego node's parameters."""

from __future__ import annotations

from dataclasses import dataclass

from sightline_core.parameters import NetworkParameters, parameter


@dataclass(frozen=True)
class EgoParameters(NetworkParameters):
    interval_s: float = parameter(120.0, 'Time between publications of unchanged contours.', (1, 86400))
    check_hz: float = parameter(5.0, 'Rate of the check that refines the mask and notices a knock.', (1, 30))
    max_shift: float = parameter(
        0.007, "Shift of the body that is a move, as a share of the image's height.", (0.002, 0.2)
    )
    max_angle_deg: float = parameter(0.6, 'Turn of the camera that is a move.', (0.1, 20))
    hold_s: float = parameter(1.2, 'How long a move, or a return, must last before it counts.', (0, 600))
