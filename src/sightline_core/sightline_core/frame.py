"""One camera frame. It is decoded when first looked at, and once for all who look."""

from __future__ import annotations

from dataclasses import dataclass, field

import cv2
import numpy as np

from sightline_core.camera import Camera, Size
from sightline_core.decoder import check_size, Decoder
from sightline_core.errors import SightlineError
from sightline_core.packets import Packet

WORKING_SIZE = (480, 256)  # A frame is halved for as long as this much is left. No shipped network takes more.


def resize(picture: np.ndarray, size: Size) -> np.ndarray:
    """Resize without aliasing. Halving first is several times as fast as OpenCV's area filter."""
    while picture.shape[1::-1] != size:
        step = max(size[0], (picture.shape[1] + 1) // 2), max(size[1], (picture.shape[0] + 1) // 2)
        picture = cv2.resize(picture, step, interpolation=cv2.INTER_LINEAR)
    return picture


@dataclass(eq=False)
class Frame:
    """`time_s` never runs backwards. `epoch` changes when what came before no longer leads up to this frame."""

    packet: Packet
    size: Size
    time_s: float = 0.0
    epoch: int = 0
    camera: Camera | None = None
    decoder: Decoder = field(default_factory=Decoder)
    # Not cached_property: before Python 3.12 its one lock makes all cameras wait for each other's decoding.
    _decoded: dict[Size, np.ndarray] = field(default_factory=dict)
    _sized: dict[Size, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, bgr: np.ndarray, time_s: float = 0.0, camera: Camera | None = None) -> Frame:
        """Wrap a picture that is already in memory."""
        if bgr.dtype != np.uint8 or bgr.shape[2:] != (3,):
            raise SightlineError(f'expected rows x columns x 3 bytes in BGR order, got {bgr.shape} of {bgr.dtype}')
        size = bgr.shape[1], bgr.shape[0]
        check_size(size)
        return cls(Packet.of_picture(bgr, round(time_s * 1e9)), size, time_s, 0, camera and camera.fitted(size))

    def _decode(self, at_least: Size) -> np.ndarray:
        if at_least not in self._decoded:
            self._decoded[at_least] = self.decoder.decode(self.packet, at_least, self.size)
        return self._decoded[at_least]

    @property
    def full(self) -> np.ndarray:
        """BGR bytes at input size. Read only."""
        return self.working if self.working.shape[1::-1] == self.size else self._decode(self.size)

    @property
    def working(self) -> np.ndarray:
        return self._decode(WORKING_SIZE)

    def resized(self, size: Size) -> np.ndarray:
        """Return BGR bytes at this size. Read only."""
        if size not in self._sized:
            enough = size[0] <= self.working.shape[1] and size[1] <= self.working.shape[0] * 1.5
            self._sized[size] = resize(self.working if enough else self.full, size)
        return self._sized[size]
