"""One camera's topics, turned into frames for the nodes that share a process."""

from __future__ import annotations

from collections.abc import Callable
import time
from typing import Any, Protocol

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from sightline_core.errors import BadFrameError
from sightline_core.frame import Frame
from sightline_core.packets import parse_packet
from sightline_core.parameters import StreamParameters
from sightline_core.ros.messages import header_of
from sightline_core.ros.topics import Follower, IMAGE_TYPES
from sightline_core.stream import Stream

POLL_S = 0.25
DISCOVERY_S = 3.0  # Added to the first timeout.
BLIND_REPEAT_S = 1.0


class Listener(Protocol):
    def take_frame(self, frame: Frame) -> None: ...

    def take_blindness(self) -> None: ...


class Feed:
    """Silence is timed on the steady clock, so it is noticed when simulated time stops too."""

    def __init__(self, node: Node, parameters: StreamParameters, report_alerts: Callable[[], None]) -> None:
        self.listeners: list[Listener] = []
        self.header, self.frames = Header(), 0
        self._node, self._report_alerts = node, report_alerts
        self.stream = Stream(parameters, node.resolve_topic_name('image'))
        self._image = Follower(node, 'image', IMAGE_TYPES, self._on_image)
        info = Follower(node, 'camera_info', {'sensor_msgs/msg/CameraInfo': CameraInfo}, self._on_info)
        self.followers = [self._image, info]
        self._heard_s, self._blind_s = time.monotonic() + DISCOVERY_S, 0.0
        node.create_timer(POLL_S, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _on_info(self, info: CameraInfo, kind: str) -> None:
        self.stream.set_camera_info(info)

    def _on_image(self, wire: Any, kind: str) -> None:
        try:
            packet = parse_packet(wire, kind)
            self.header = header_of(packet)
            frame = self.stream.accept(packet, time.monotonic())
            if frame:
                for listener in self.listeners:
                    listener.take_frame(frame)
        except BadFrameError as error:
            self.stream.reject(error)
            frame = None
        self._heard_s = time.monotonic()
        if frame:
            self.frames, self._blind_s = self.frames + 1, 0.0
        else:
            self._go_blind()
        self._report_alerts()

    def _go_blind(self) -> None:
        if time.monotonic() - self._blind_s >= BLIND_REPEAT_S:
            self._blind_s = time.monotonic()
            for listener in self.listeners:
                listener.take_blindness()

    def _poll(self) -> None:
        for follower in self.followers:
            follower.poll()
        if time.monotonic() - self._heard_s > (timeout_s := self.stream.parameters.timeout_s):
            self.stream.fall_silent(f'no frames on {self._image.topic} for {timeout_s:g} s. {self._image.why_silent()}')
            self._go_blind()
            self._report_alerts()
