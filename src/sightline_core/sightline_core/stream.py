"""Turns one camera's packets into frames, and watches its time and its health."""

from __future__ import annotations

from pathlib import Path
from typing import Any
import zlib

import numpy as np

from sightline_core.alerts import Alerts, Hold, WARN
from sightline_core.camera import Camera, camera_from_info, read_calibration, Size
from sightline_core.decoder import Decoder
from sightline_core.errors import BadFrameError, SightlineError
from sightline_core.frame import Frame
from sightline_core.packets import Packet
from sightline_core.parameters import StreamParameters

LONGEST_STEP_S = 1.5  # A longer step between stamps is a gap or a jump.
LATEST_S = 0.5  # A frame this far behind is out of order; further back, time has jumped.
BAD_FRAME_LINGERS_S = 1.0


class Clock:
    """Makes a time that never runs backwards out of stamps that may be zero, repeated, late or looping."""

    def __init__(self) -> None:
        self.time_s, self.epoch = 0.0, 0
        self._newest_ns: int | None = None
        self._arrived_s = self._borrowed_s = 0.0

    def advance(self, stamp_ns: int, arrived_s: float) -> None:
        waited_s, self._arrived_s = max(arrived_s - self._arrived_s, 0.0), arrived_s
        if self._newest_ns is None:
            self._newest_ns = stamp_ns
            return
        step_s = (stamp_ns - self._newest_ns) / 1e9
        if step_s == 0:  # The stamp says nothing, so go by arrival until it does.
            self._borrowed_s += waited_s
            step_s = waited_s
        elif -LATEST_S < step_s < 0:
            return
        else:
            self._newest_ns = stamp_ns
            step_s, self._borrowed_s = (max(step_s - self._borrowed_s, 0.0) if step_s > 0 else step_s), 0.0
        if not 0 <= step_s <= LONGEST_STEP_S:
            self.epoch += 1
            step_s = LONGEST_STEP_S
        self.time_s += step_s


class Stream:
    """The same object serves a live topic and a file."""

    def __init__(self, parameters: StreamParameters | None = None, topic: str = '') -> None:
        self.parameters = parameters or StreamParameters()
        self.alerts = Alerts()
        self._decoder, self._clock = Decoder(self.parameters.bit_depth, topic), Clock()
        path = self.parameters.calibration
        self._camera = read_calibration(Path(path)) if path else None
        self._fitted: dict[Size, Camera | None] = {}
        self._size: Size | None = None
        self._fingerprint = -1
        self._frozen, self._sound = Hold(self.parameters.frozen_s), Hold(BAD_FRAME_LINGERS_S)

    def set_camera_info(self, info: Any) -> None:
        if self.parameters.calibration:
            return
        try:
            camera = camera_from_info(info)
        except SightlineError as error:
            camera = None
            self.alerts.raise_('bad_calibration', f'camera_info is not used: {error}', WARN)
        if camera != self._camera:
            self._camera, self._fitted = camera, {}

    def _camera_for(self, size: Size) -> Camera | None:
        if self._camera and size not in self._fitted:
            self._fitted = {size: self._camera.fitted(size)}
            if self._fitted[size]:
                self.alerts.clear('bad_calibration', 'the calibration fits the frames')
            else:
                text = 'the calibration is for {}x{} and is not used: frames are {}x{}'
                self.alerts.raise_('bad_calibration', text.format(*self._camera.size, *size), WARN)
        return self._fitted.get(size)

    def reject(self, error: BadFrameError) -> None:
        """Report a frame that could not be read, here or when an algorithm first looked at it."""
        self._sound.update(False, self._clock.time_s)
        self.alerts.raise_('bad_frame', str(error))

    def fall_silent(self, text: str) -> None:
        self.alerts.raise_('no_frames', text)

    def accept(self, packet: Packet, arrived_s: float) -> Frame | None:
        """Return the frame, or None with an alert standing if it is no evidence of anything."""
        self.alerts.clear('no_frames', 'frames arrive again')
        self._clock.advance(packet.stamp_ns, arrived_s)
        time_s = self._clock.time_s
        try:
            size = self._decoder.size(packet)
        except BadFrameError as error:
            self.reject(error)
            return None
        if self._sound.update(True, time_s):
            self.alerts.clear('bad_frame', 'frames can be read again')
        data = np.frombuffer(packet.data, np.uint8)
        fingerprint = zlib.crc32(data[:: len(data) // 4096 | 1].tobytes())
        repeated, self._fingerprint = fingerprint == self._fingerprint, fingerprint
        if self._frozen.update(repeated, time_s):
            self.alerts.raise_('frozen_frames', f'the picture has not changed for {self.parameters.frozen_s:g} s')
            return None
        self.alerts.clear('frozen_frames', 'the picture changes again')
        self._clock.epoch += self._size not in (None, size)
        self._size = size
        return Frame(packet, size, time_s, self._clock.epoch, self._camera_for(size), self._decoder)
