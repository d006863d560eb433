"""A camera's message, still encoded. Pixel data stays in the message's own buffer."""

from __future__ import annotations

from dataclasses import dataclass
import struct
from typing import Any

import numpy as np

from sightline_core.errors import BadFrameError

IMAGE, COMPRESSED_IMAGE = 'sensor_msgs/msg/Image', 'sensor_msgs/msg/CompressedImage'


@dataclass(frozen=True, eq=False)
class Packet:
    """An Image, or with `compressed` a CompressedImage or a picture file, whose `format` is in `encoding`."""

    data: Any  # Anything with the buffer protocol.
    encoding: str = ''
    compressed: bool = True
    width: int = 0
    height: int = 0
    step: int = 0
    big_endian: bool = False
    stamp_ns: int = 0
    frame_id: str = ''

    @classmethod
    def of_picture(cls, bgr: np.ndarray, stamp_ns: int = 0, frame_id: str = '') -> Packet:
        height, width = bgr.shape[:2]
        data = np.ascontiguousarray(bgr).reshape(-1)
        return cls(data, 'bgr8', False, width, height, 3 * width, False, stamp_ns, frame_id)


class _Cursor:
    def __init__(self, wire: Any, ros1: bool) -> None:
        wire = memoryview(wire)
        self.order = '<' if ros1 or wire[1] & 1 else '>'
        self.wire, self.at, self.aligned = wire if ros1 else wire[4:], 0, not ros1

    def number(self, code: str) -> int:
        size = struct.calcsize(code)
        self.at += -self.at % size * self.aligned + size
        return struct.unpack_from(self.order + code, self.wire, self.at - size)[0]

    def blob(self) -> memoryview:
        size = self.number('I')
        self.at += size
        return self.wire[self.at - size : self.at]

    def text(self) -> str:
        return bytes(self.blob()[:256]).decode(errors='replace').rstrip('\0')


def parse_packet(wire: Any, kind: str, ros1: bool = False) -> Packet:
    """Read a serialized image message. The generated classes would copy its pixels twice."""
    try:
        cursor = _Cursor(wire, ros1)
        if ros1:
            cursor.number('I')
        stamp_ns, frame_id = cursor.number('i') * 10**9 + cursor.number('I'), cursor.text()
        if kind == COMPRESSED_IMAGE:
            encoding = cursor.text()
            return Packet(cursor.blob(), encoding, stamp_ns=stamp_ns, frame_id=frame_id)
        height, width, encoding = cursor.number('I'), cursor.number('I'), cursor.text()
        big_endian, step = bool(cursor.number('B')), cursor.number('I')
        return Packet(cursor.blob(), encoding, False, width, height, step, big_endian, stamp_ns, frame_id)
    except (struct.error, IndexError):
        raise BadFrameError(f'the message ends after {len(wire)} bytes, before its pixels') from None
