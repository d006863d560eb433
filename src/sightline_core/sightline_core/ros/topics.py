"""Subscriptions that follow their publishers, and image outputs that cost nothing unwatched."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from sightline_core.packets import COMPRESSED_IMAGE, IMAGE

IMAGE_TYPES = {IMAGE: Image, COMPRESSED_IMAGE: CompressedImage}
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ALERTS_TOPIC, MARKERS_TOPIC = '/sightline/alerts', '/sightline/markers'
ALERTS_QOS = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LARGE_FRAMES_ADVICE = (
    'Its publisher is best effort, which loses large frames. Make the driver reliable, or start it with '
    "FASTRTPS_DEFAULT_PROFILES_FILE set to sightline_bringup's dds/fastdds.xml (Fast DDS), or raise "
    'net.core.rmem_max and set SocketReceiveBufferSize to min="10MB" (Cyclone DDS)'
)


class Follower:
    """Subscribes with its publishers' type, and reliably if they all offer it. Only the newest message is kept."""

    def __init__(self, node: Node, name: str, types: dict[str, Any], callback: Callable[[Any, str], None]) -> None:
        self._node, self._name, self._types, self._callback = node, name, types, callback
        self.topic: str = node.resolve_topic_name(name)
        self._subscription: Any = None
        self._choice: tuple[str, bool, bool] | None = None
        self._offers: list[Any] = []
        self.poll()

    def poll(self) -> None:
        self._offers = self._node.get_publishers_info_by_topic(self.topic)
        usable = [offer for offer in self._offers if offer.topic_type in self._types]
        if not usable:
            return
        kind, raw = min(offer.topic_type for offer in usable), self._types is IMAGE_TYPES
        profiles = [offer.qos_profile for offer in usable]
        reliable = all(profile.reliability == ReliabilityPolicy.RELIABLE for profile in profiles)
        latched = not raw and all(profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for profile in profiles)
        if self._choice == (kind, reliable, latched):
            return
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        qos = QoSProfile(
            depth=1,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        self._subscription = self._node.create_subscription(
            self._types[kind], self._name, lambda message: self._callback(message, kind), qos, raw=raw
        )
        self._choice = kind, reliable, latched

    def why_silent(self) -> str:
        if not self._offers:
            return 'Nothing publishes it'
        if not any(offer.topic_type in self._types for offer in self._offers):
            return f'It carries {self._offers[0].topic_type}, not {" or ".join(self._types)}'
        return 'Its publisher sends nothing' if self._choice and self._choice[1] else LARGE_FRAMES_ADVICE


def image_message(picture: np.ndarray, header: Header) -> Image:
    """Wrap grey or BGR bytes. The cv_bridge on PyPI cannot, from NumPy 2.3 on."""
    height, width = picture.shape[:2]
    encoding, data = 'mono8' if picture.ndim == 2 else 'bgr8', array('B', picture.tobytes())
    return Image(header=header, height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


class ImageOutput:
    """Makes its picture only while someone subscribes."""

    def __init__(self, node: Node, name: str) -> None:
        self._publisher = node.create_publisher(Image, name, 2)

    def offer(self, header: Header, make: Callable[[], np.ndarray | None]) -> None:
        if self._publisher.get_subscription_count() and (picture := make()) is not None:
            self._publisher.publish(image_message(picture, header))
