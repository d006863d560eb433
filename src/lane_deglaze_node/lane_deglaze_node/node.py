"""The lane node's wiring."""

from __future__ import annotations

from contextlib import suppress

from geometry_msgs.msg import Point
import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from sightline_interfaces.msg import LaneArray, LaneLine as LaneLineMessage
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from lane_deglaze_node import LaneLine, LaneMonitor, LaneParameters, Lanes, overlay
from sightline_core.decoder import Decoder
from sightline_core.drawing import canvas
from sightline_core.frame import Frame
from sightline_core.packets import IMAGE, parse_packet
from sightline_core.ros.messages import fill
from sightline_core.ros.node import CameraNode
from sightline_core.ros.process import run_nodes
from sightline_core.ros.topics import ImageOutput, LATCHED

MARKER_NS = 300_000_000


def _drawn(frame: Frame, lanes: Lanes) -> np.ndarray:
    picture = lanes.restored.applied_to(canvas(frame))
    overlay.draw(picture, lanes, frame.size)
    return picture


class LaneNode(CameraNode):
    key = 'lanes'
    urgent = True
    algorithm: LaneMonitor

    def start(self) -> None:
        self.algorithm = LaneMonitor(self.declare(LaneParameters))
        self._detections = self.create_publisher(LaneArray, 'lanes/detections', 10)
        self._deglazed = ImageOutput(self, 'lanes/deglazed')
        self._filled = ImageOutput(self, 'lanes/filled')
        self._overlay = ImageOutput(self, 'lanes/overlay')
        self.create_subscription(Image, 'ego/mask', self._on_mask, LATCHED, raw=True)
        with suppress(ImportError):  # The embedded runtime has no tf2.
            from tf2_msgs.msg import TFMessage

            qos = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self.create_subscription(TFMessage, '/tf_static', self.algorithm.transforms.add, qos)

    def _on_mask(self, wire: bytes) -> None:
        self.algorithm.ego_mask = Decoder().decode_ids(parse_packet(wire, IMAGE))

    def publish(self, result: Lanes, frame: Frame | None) -> None:
        header, lines = self.header(frame), [fill(LaneLineMessage(), line) for line in result.lines]
        self._detections.publish(fill(LaneArray(), result, header=header, lines=lines))
        if frame is None:
            return
        self._deglazed.offer(header, lambda: result.restored.applied_to(frame.full))
        self._filled.offer(header, lambda: result.restored.filled(frame.size))
        self._overlay.offer(header, lambda: _drawn(frame, result))
        if result.ground_frame_id and self.markers.get_subscription_count():
            drawable = [line for line in result.lines if len(line.ground_points) > 1]
            self.markers.publish(MarkerArray(markers=[self._marker(line, result.ground_frame_id) for line in drawable]))

    def _marker(self, line: LaneLine, frame_id: str) -> Marker:
        marker = Marker(ns=f'lanes/{self.camera}', id=line.position, type=Marker.LINE_STRIP)
        marker.header.frame_id, marker.header.stamp = frame_id, self.feed.header.stamp
        marker.lifetime.nanosec, marker.scale.x = MARKER_NS, 0.15
        marker.color = ColorRGBA(r=0.3, g=0.85, b=0.45 if abs(line.position) == 1 else 1.0, a=max(line.confidence, 0.2))
        marker.points = [Point(x=x, y=y) for x, y in line.ground_points.tolist()]
        return marker


def main() -> int:
    return run_nodes(lambda: [LaneNode()])


if __name__ == '__main__':
    raise SystemExit(main())
