"""What the three nodes share: parameters, frames, alerts and health."""

from __future__ import annotations

from collections import deque
from concurrent.futures import ThreadPoolExecutor
import os
import time
import traceback
from typing import Any, ClassVar, TypeVar
import zlib

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from sightline_interfaces.msg import Alert as AlertMessage
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from sightline_core.alerts import Alert, ERROR, OK, WARN
from sightline_core.algorithm import Algorithm
from sightline_core.frame import Frame
from sightline_core.parameters import build, NodeParameters, specs, StreamParameters
from sightline_core.ros.feed import Feed
from sightline_core.ros.messages import fill, header_of
from sightline_core.ros.topics import ALERTS_QOS, ALERTS_TOPIC, MARKERS_TOPIC

T = TypeVar('T')
ALERT_COLOURS = {WARN: ColorRGBA(r=1.0, g=0.75, b=0.15, a=1.0), ERROR: ColorRGBA(r=1.0, g=0.25, b=0.25, a=1.0)}
ALERT_MARKER_S = 2  # They are renewed each second, so they vanish soon after the alert or the node does.
# Work that can wait leaves a core to the work that cannot. A queue, since a busy node would retake a
# semaphore at once and starve the others.
SPARE_CORES = ThreadPoolExecutor(max(len(os.sched_getaffinity(0)) - 1, 1))


class CameraNode(Node):
    """A subclass makes its `algorithm` and publishers in `start`, and publishes a result in `publish`."""

    key: ClassVar[str]
    urgent: ClassVar[bool] = False  # Whether its results go stale within a frame.
    algorithm: Algorithm[Any]

    def __init__(self, feed: Feed | None = None, **options: Any) -> None:
        super().__init__(self.key, **{'namespace': '/sightline/camera', **options})
        self.camera = self.get_namespace().rpartition('/')[2] or 'camera'
        self.placement = self.declare(NodeParameters)
        self._alerts = self.create_publisher(AlertMessage, ALERTS_TOPIC, ALERTS_QOS)
        self.markers = self.create_publisher(MarkerArray, MARKERS_TOPIC, 10)
        self._diagnostics = self.create_publisher(DiagnosticArray, '/diagnostics', 10)
        self.feed = feed or Feed(self, self.declare(StreamParameters), self.report_alerts)
        self.owns_feed, self._busy_s, self._counted = feed is None, 0.0, 0
        self._inbox: deque[Frame | None] = deque(maxlen=2)
        self._delivered = self.create_guard_condition(self._empty_inbox)
        self.start()
        self.feed.listeners.append(self)
        self.create_timer(1.0, self._report_health, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for network in self.algorithm.networks:
            self.get_logger().info(f'{network.path} runs on {network.provider}, in {network.precision}')

    def start(self) -> None:
        raise NotImplementedError

    def publish(self, result: Any, frame: Frame | None) -> None:
        """Publish a result. There is no frame when sight is lost."""
        raise NotImplementedError

    def health(self) -> str | None:
        """Return why the node cannot vouch for the camera yet, if there is a reason beside the alerts."""
        return None

    def finish(self) -> None:
        """Publish what is due at shutdown."""

    def create_publisher(self, *arguments: Any, **named: Any) -> Any:
        """Leave out rclpy's default event handlers: the executor would set up each of them anew for every frame."""
        named.setdefault('event_callbacks', PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*arguments, **named)

    def declare(self, kind: type[T]) -> T:
        values = {}
        for name, spec in specs(kind).items():
            descriptor = ParameterDescriptor(
                description=spec.description, additional_constraints=spec.allowed, read_only=True, dynamic_typing=True
            )
            values[name] = self.declare_parameter(name, spec.default, descriptor).value
        return build(kind, values, self.key)

    def header(self, frame: Frame | None) -> Header:
        """Return the frame's header or, with no frame, the last one that the camera sent."""
        return header_of(frame.packet) if frame else self.feed.header

    def deliver(self, frame: Frame | None) -> None:
        """Called in the thread of the node that owns the feed. The camera's other nodes work in their own."""
        self._inbox.append(frame)
        if self.owns_feed:
            self._empty_inbox()
        else:
            self._delivered.trigger()

    def _empty_inbox(self) -> None:
        while self._inbox:
            if (frame := self._inbox.popleft()) is None:
                self.take_blindness()
            elif self.urgent:
                self.take_frame(frame)
            else:
                SPARE_CORES.submit(self.take_frame, frame).result()

    def take_frame(self, frame: Frame) -> None:
        started_s = time.perf_counter()
        try:
            if (result := self.algorithm.process(frame)) is not None:
                self.publish(result, frame)
                self.algorithm.alerts.clear('internal_error', 'frames are processed again')
        except Exception as error:  # One camera's trouble must not stop the others in this process.
            self.get_logger().error(traceback.format_exc(), throttle_duration_sec=30)
            self.algorithm.alerts.raise_('internal_error', f'{type(error).__name__}: {error}')
            self.take_blindness()
        self._busy_s += time.perf_counter() - started_s
        self.report_alerts(frame)

    def idle_s(self, time_s: float) -> float:
        return self.algorithm.idle_s(time_s)

    def take_blindness(self) -> None:
        self.publish(self.algorithm.lose_sight(), None)

    def report_alerts(self, frame: Frame | None = None) -> None:
        changes = self.feed.stream.alerts.take_changes() if self.owns_feed else []
        for alert in changes + self.algorithm.alerts.take_changes():
            self._alerts.publish(
                fill(AlertMessage(), alert, header=self.header(frame), camera=self.camera, node=self.key)
            )
            if alert.active:
                self.get_logger().warning(f'{alert.kind}: {alert.text}')

    def _alert_marker(self, alert: Alert) -> Marker:
        # rviz draws a space as wide as a word, and takes a zero stamp as the latest transform.
        name = f'{self.camera}/{alert.kind}'
        marker = Marker(ns=f'alerts/{name}', type=Marker.TEXT_VIEW_FACING, text=name, color=ALERT_COLOURS[alert.level])
        marker.header.frame_id, marker.lifetime.sec = self.placement.marker_frame, ALERT_MARKER_S
        marker.pose.position.x, marker.pose.position.z = 10.0, 2.0 + 0.7 * (zlib.crc32(name.encode()) % 9)
        marker.scale.z = 0.6
        return marker

    def _report_health(self) -> None:
        self.report_alerts()
        standing = [*self.feed.stream.alerts.standing.values(), *self.algorithm.alerts.standing.values()]
        frames, self._counted = self.feed.frames - self._counted, self.feed.frames
        doubt = self.health() if frames else 'no frame in the last second'
        figures = {'frames_per_s': frames, 'busy_share': round(self._busy_s, 3)}
        status = DiagnosticStatus(
            level=bytes([max([alert.level for alert in standing], default=WARN if doubt else OK)]),
            name=f'sightline: {self.camera} {self.key}',
            message='; '.join(alert.text for alert in standing) or doubt or 'no alert',
            hardware_id=self.camera,
            values=[KeyValue(key=key, value=str(value)) for key, value in figures.items()],
        )
        self._busy_s, message = 0.0, DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        if standing and self.markers.get_subscription_count():
            self.markers.publish(MarkerArray(markers=[self._alert_marker(alert) for alert in standing]))
