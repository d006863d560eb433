"""Listens to the nodes, and turns their messages back into the results that an offline run has."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from sightline_interfaces import msg

from ego_mask_node import Alignment, EgoBody
from ego_mask_node.body import polygons_of, Roi
from ego_mask_node.outline import Outline
from failure_monitor_node import Quality
from lane_deglaze_node import LaneLine, Lanes
from lane_deglaze_node.restored import Restored
from sightline_core.alerts import Alert
from sightline_core.decoder import Decoder
from sightline_core.packets import IMAGE, Packet, parse_packet
from sightline_core.ros.messages import stamp_ns
from sightline_core.ros.topics import ALERTS_QOS, ALERTS_TOPIC, LATCHED
from sightline_tools.offline.job import Job
from sightline_tools.offline.outcome import Outcome

OUTPUTS = {
    'ego': {'ego/contours': msg.EgoContours, 'ego/mask': Image, 'ego/alignment': msg.CameraAlignment},
    'quality': {'quality/score': msg.SegmentationQuality},
    'lanes': {'lanes/detections': msg.LaneArray},
}
GLAZED = 0.05  # From this share on, a deglazed picture is fetched for the report.


def _result(kind: Any, message: Any, **others: Any) -> Any:
    names = [entry.name for entry in fields(kind) if entry.repr]
    return kind(**{**{name: getattr(message, name) for name in names}, **others})


def _points(points: Any) -> np.ndarray:
    return np.array([(point.x, point.y) for point in points]).reshape(-1, 2)


def _body(message: Any, polygons: list[np.ndarray]) -> EgoBody:
    size = message.image_width, message.image_height
    outline = Outline(size, polygons, [np.zeros_like(polygon) for polygon in polygons], np.zeros((1, 1), bool))
    contours = [_points(contour.points) for contour in message.contours]
    return _result(EgoBody, message, contours=contours, roi=_result(Roi, message.roi), outline=outline)


class Collector:
    def __init__(self, node: Node, job: Job, on_alert: Callable[[str, Alert], None]) -> None:
        self.record: Callable[[str, str, bytes], None] | None = None
        self.counts: Counter[tuple[str, str]] = Counter()
        self._node, self._job, self._on_alert = node, job, on_alert
        self._found: defaultdict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
        self._standing: set[tuple[str, str]] = set()
        self._most_glaze: defaultdict[str, float] = defaultdict(lambda: GLAZED)
        self._deglazed: dict[str, Packet] = {}
        self._fetching: dict[str, Any] = {}
        node.create_subscription(msg.Alert, ALERTS_TOPIC, self._take_alert, ALERTS_QOS)
        for name, camera in job.cameras.items():
            for topic, kind in (output for key in camera.nodes for output in OUTPUTS[key].items()):
                qos = LATCHED if topic in ('ego/contours', 'ego/mask') else 100
                node.create_subscription(kind, f'/sightline/{name}/{topic}', partial(self._take, name, topic), qos)

    def _record(self, topic: str, message: Any) -> None:
        if self.record:
            package = type(message).__module__.partition('.')[0]
            self.record(topic, f'{package}/msg/{type(message).__name__}', serialize_message(message))

    def _take_alert(self, message: Any) -> None:
        self._record(ALERTS_TOPIC, message)
        key = message.camera, message.kind
        if message.active == (key in self._standing) or message.camera not in self._job.cameras:
            return  # Each of a camera's nodes reports the stream's troubles.
        if message.kind == 'no_frames' and not self.counts:
            return  # The player has not started yet.
        self._standing ^= {key}
        alert = _result(Alert, message)
        self._found[message.camera, stamp_ns(message.header)].setdefault('alerts', []).append(alert)
        self._on_alert(message.camera, alert)

    def _take(self, camera: str, topic: str, message: Any) -> None:
        self._record(f'/sightline/{camera}/{topic}', message)
        if not message.header.frame_id and not stamp_ns(message.header) and not self.counts:
            return  # Said before any frame came.
        found = self._found[camera, stamp_ns(message.header)]
        if topic in found and topic not in ('ego/contours', 'ego/mask'):
            return
        self.counts[camera, topic] += 1
        if topic == 'ego/mask':
            message = polygons_of(np.frombuffer(message.data, np.uint8).reshape(message.height, message.width))
        elif topic == 'lanes/detections':
            lines = [
                _result(LaneLine, line, points=_points(line.points), ground_points=_points(line.ground_points))
                for line in message.lines
            ]
            message = _result(Lanes, message, lines=lines)
            self._fetch_if_worst(camera, message.glaze)
        found[topic] = message

    def _fetch_if_worst(self, camera: str, glaze: float) -> None:
        if glaze > self._most_glaze[camera] and camera not in self._fetching:
            self._most_glaze[camera] = glaze + GLAZED
            topic, take = f'/sightline/{camera}/lanes/deglazed', partial(self._take_deglazed, camera)
            self._fetching[camera] = self._node.create_subscription(Image, topic, take, 1, raw=True)

    def _take_deglazed(self, camera: str, wire: bytes) -> None:
        self._deglazed[camera] = parse_packet(wire, IMAGE)
        if subscription := self._fetching.pop(camera, None):
            self._node.destroy_subscription(subscription)

    def outcomes(self) -> Iterator[Outcome]:
        """Read the input once more, and give each frame what the nodes said about it."""
        for camera, outcome in self._job.frames():
            if not isinstance(outcome, Outcome):
                continue
            found = self._found.pop((camera, outcome.stamp_ns), {})
            outcome.alerts, outcome.lanes = found.get('alerts', []), found.get('lanes/detections')
            if 'ego/contours' in found:
                contours = found['ego/contours']
                outcome.ego = _body(contours, found.get('ego/mask', [_points(c.points) for c in contours.contours]))
            if 'ego/alignment' in found:
                outcome.alignment = _result(Alignment, found['ego/alignment'])
            if score := found.get('quality/score'):
                outcome.quality = _result(Quality, score, class_iou=list(score.class_iou))
            if outcome.lanes and (packet := self._deglazed.get(camera)) and packet.stamp_ns == outcome.stamp_ns:
                whole = Restored(Decoder().decode(packet), borrowed=np.full((1, 1), 255, np.uint8))
                outcome.lanes = replace(outcome.lanes, restored=whole)
            yield outcome
