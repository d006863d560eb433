"""One camera's topics, turned into frames for the nodes that share a process."""

from __future__ import annotations

from collections import deque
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
COSTLY_BYTES = 1_500_000  # Taking a frame this large from the middleware costs a millisecond or more.
LONGEST_REST_S = 0.2


class Listener(Protocol):
    def deliver(self, frame: Frame | None) -> None:
        """Take a frame, or None when sight is lost."""

    def idle_s(self, time_s: float) -> float: ...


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
        self._arrivals: deque[tuple[float, float]] = deque(maxlen=8)  # Steady time, and the frame's time.
        self._rest_until_s = 0.0
        node.create_timer(POLL_S, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def rest(self) -> None:
        """Sleep through large frames that no node would look at. The middleware then drops them, uncopied."""
        if (left_s := self._rest_until_s - time.monotonic()) > 0:
            time.sleep(left_s)

    def _plan_rest(self, frame: Frame, arrived_s: float) -> None:
        self._arrivals.append((arrived_s, frame.time_s))
        waited_s, driven_s = arrived_s - self._arrivals[0][0], frame.time_s - self._arrivals[0][1]
        if driven_s > 0:  # A bag may play faster than real time.
            idle_s = min(listener.idle_s(frame.time_s) for listener in self.listeners)
            longest_s = min(LONGEST_REST_S, self.stream.parameters.timeout_s / 2)  # Or it would pass for silence.
            self._rest_until_s = arrived_s + min(idle_s * min(waited_s / driven_s, 1), longest_s)

    def _on_info(self, info: CameraInfo, kind: str) -> None:
        self.stream.set_camera_info(info)

    def _on_image(self, wire: Any, kind: str) -> None:
        try:
            packet, arrived_s = parse_packet(wire, kind), time.monotonic()
            self.header = header_of(packet)
            frame = self.stream.accept(packet, arrived_s)
            if frame:
                waiting = [listener for listener in self.listeners if not listener.idle_s(frame.time_s)]
                for listener in waiting if waiting and frame.working.size else ():  # Decodes it, or raises.
                    listener.deliver(frame)
                if len(wire) >= COSTLY_BYTES:
                    self._plan_rest(frame, arrived_s)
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
                listener.deliver(None)

    def _poll(self) -> None:
        for follower in self.followers:
            follower.poll()
        if time.monotonic() - self._heard_s > (timeout_s := self.stream.parameters.timeout_s):
            self.stream.fall_silent(f'no frames on {self._image.topic} for {timeout_s:g} s. {self._image.why_silent()}')
            self._go_blind()
            self._report_alerts()
