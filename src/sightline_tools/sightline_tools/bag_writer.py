"""Writes MCAP bags with their message definitions, so that any reader opens them."""

from __future__ import annotations

from pathlib import Path
import tempfile
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from sightline_core.camera import Camera, COEFFICIENTS
from sightline_core.errors import SightlineError
from sightline_core.packets import COMPRESSED_IMAGE, IMAGE, Packet
from sightline_tools.inputs.bags import typestore
from sightline_tools.inputs.base import CAMERA_INFO


def _header(stamp_ns: int, frame_id: str) -> Any:
    types = typestore().types
    return types['std_msgs/msg/Header'](types['builtin_interfaces/msg/Time'](*divmod(stamp_ns, 10**9)), frame_id)


def image_of(packet: Packet) -> Any:
    types, header = typestore().types, _header(packet.stamp_ns, packet.frame_id)
    data = np.frombuffer(packet.data, np.uint8)
    if packet.compressed:
        return types[COMPRESSED_IMAGE](header, packet.encoding, data)
    return types[IMAGE](header, packet.height, packet.width, packet.encoding, int(packet.big_endian), packet.step, data)


def camera_info_of(camera: Camera, stamp_ns: int, frame_id: str) -> Any:
    types, (width, height) = typestore().types, camera.size
    d = np.array([*camera.distortion, *[0.0] * 8])[: COEFFICIENTS[camera.model]]
    k, r, p = camera.matrix.ravel(), np.eye(3).ravel(), np.column_stack([camera.matrix, np.zeros(3)]).ravel()
    roi = types['sensor_msgs/msg/RegionOfInterest'](0, 0, 0, 0, False)
    return types[CAMERA_INFO](_header(stamp_ns, frame_id), height, width, camera.model, d, k, r, p, 0, 0, roi)


def serialized(message: Any) -> tuple[str, bytes]:
    """Return the type and the ROS 2 bytes of a packet, or of a message read from a bag of either ROS."""
    message = image_of(message) if isinstance(message, Packet) else message
    if hasattr(message, 'K'):  # ROS 1 spells these in capitals.
        message = SimpleNamespace(**{name.lower(): value for name, value in vars(message).items()})
        return CAMERA_INFO, bytes(typestore().serialize_cdr(message, CAMERA_INFO))
    return message.__msgtype__, bytes(typestore().serialize_cdr(message, message.__msgtype__))


class BagWriter:
    """Writes a rosbag2 folder, or a single file if the path ends in .mcap. It never overwrites."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise SightlineError(f'{path} exists already')
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._connections = path, dict[str, Any]()
        self._folder = path
        if path.suffix == '.mcap':
            self._folder = Path(tempfile.mkdtemp(prefix=f'{path.stem}-', dir=path.parent)) / 'bag'
        self._writer = Writer(self._folder, version=8, storage_plugin=StoragePlugin.MCAP)

    def __enter__(self) -> BagWriter:
        self._writer.open()
        return self

    def write(self, topic: str, arrived_ns: int, kind: str, data: bytes) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=typestore())
        self._writer.write(self._connections[topic], arrived_ns, data)

    def __exit__(self, *error: object) -> None:
        self._writer.close()
        if self._folder != self._path:
            next(self._folder.glob('*.mcap')).replace(self._path)
            (self._folder / 'metadata.yaml').unlink()
            self._folder.rmdir()
            self._folder.parent.rmdir()
