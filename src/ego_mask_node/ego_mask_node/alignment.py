"""Has the camera moved? The state machine."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
import math

from sightline_core.alerts import Alerts, Hold

UNKNOWN, LEARNING, ALIGNED, MISALIGNED = 'unknown', 'learning', 'aligned', 'misaligned'
BODY_LOST_FACTOR = 2.5  # A missing body is weaker evidence than a measured move, so it must last longer.


class Finding(Enum):
    """What one check found."""

    NO_FRAMES = 'no usable frames'
    TOO_DARK = 'the picture is too dark or too flat to judge'
    NO_BODY = 'the camera has not shown a body'
    NO_REFERENCE = 'the stored reference cannot be used'
    UNCLEAR = "the body's edges cannot be made out"
    LEARNING = 'learning the reference, which takes a few seconds of driving'
    IN_PLACE = 'the body is where the reference has it'
    MOVED = 'the body has shifted in the picture'
    BODY_LOST = 'the picture no longer shows the body where the reference has it'


BLIND = (Finding.NO_FRAMES, Finding.TOO_DARK, Finding.NO_BODY, Finding.NO_REFERENCE)


@dataclass(frozen=True)
class Alignment:
    """NaN marks what was not measured."""

    state: str
    cause: str
    shift_px: float = math.nan
    yaw_deg: float = math.nan
    pitch_deg: float = math.nan
    roll_deg: float = math.nan


class AlignmentState:
    """Only the body seen back in its place clears the alarm."""

    def __init__(self, alerts: Alerts, hold_s: float) -> None:
        self.state, self.cause, self._alerts = UNKNOWN, Finding.NO_FRAMES, alerts
        self._holds = {
            Finding.IN_PLACE: Hold(hold_s),
            Finding.MOVED: Hold(hold_s),
            Finding.BODY_LOST: Hold(BODY_LOST_FACTOR * hold_s),
        }
        self._unconfirmed = Hold(BODY_LOST_FACTOR * hold_s)

    @property
    def alarm(self) -> bool:
        return 'camera_misaligned' in self._alerts.standing

    def update(self, finding: Finding, time_s: float, detail: str = '') -> None:
        lasted = {kind: hold.update(kind is finding, time_s) for kind, hold in self._holds.items()}.get(finding)
        supports = (Finding.MOVED, Finding.BODY_LOST) if self.state == MISALIGNED else (Finding.IN_PLACE,)
        stale = self._unconfirmed.update(finding not in supports, time_s)
        if finding is Finding.IN_PLACE and (lasted or not self.alarm):
            self.state, self.cause = ALIGNED, finding
            self._alerts.clear('camera_misaligned', finding.value)
        elif lasted:
            self.state, self.cause = MISALIGNED, finding
            self._alerts.raise_('camera_misaligned', f'the camera has moved: {finding.value}{detail}')
        elif finding is Finding.LEARNING:
            self.state, self.cause = LEARNING, finding
        elif finding in BLIND:
            self.state, self.cause = UNKNOWN, finding
        elif stale or self.state in (UNKNOWN, LEARNING):
            self.state, self.cause = UNKNOWN, Finding.UNCLEAR
