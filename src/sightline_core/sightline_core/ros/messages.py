"""Results as ROS messages. A result's fields carry the names of its message's."""

from __future__ import annotations

from dataclasses import is_dataclass
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point32
import numpy as np
from std_msgs.msg import Header

from sightline_core.packets import Packet
from sightline_core.records import public_fields


def header_of(packet: Packet) -> Header:
    seconds, nanoseconds = divmod(packet.stamp_ns, 10**9)
    return Header(stamp=Time(sec=min(seconds, 2**31 - 1), nanosec=nanoseconds), frame_id=packet.frame_id)


def stamp_ns(header: Any) -> int:
    return int(header.stamp.sec) * 10**9 + int(header.stamp.nanosec)


def points_of(points: np.ndarray) -> list[Point32]:
    return [Point32(x=x, y=y) for x, y in points.astype(float).tolist()]


def fill(message: Any, result: Any, **others: Any) -> Any:
    """Copy a result into a message. `others` adds to its fields, or replaces them."""
    for name, value in {**public_fields(result), **others}.items():
        if is_dataclass(value):
            fill(getattr(message, name), value)
        else:
            setattr(message, name, points_of(value) if isinstance(value, np.ndarray) else value)
    return message
