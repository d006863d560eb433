"""The failure monitor's wiring."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
from sightline_interfaces.msg import SegmentationQuality

from failure_monitor_node import overlay, Quality, QualityMonitor, QualityParameters
from failure_monitor_node.pairing import Pairing
from sightline_core.drawing import canvas
from sightline_core.errors import BadFrameError
from sightline_core.frame import Frame
from sightline_core.packets import Packet, parse_packet
from sightline_core.ros.messages import fill
from sightline_core.ros.node import CameraNode
from sightline_core.ros.process import run_nodes
from sightline_core.ros.topics import Follower, IMAGE_TYPES, ImageOutput


def _drawn(frame: Frame, quality: Quality) -> np.ndarray:
    picture = canvas(frame)
    overlay.draw_classes(picture, quality)
    overlay.draw_score(picture, quality)
    return picture


class QualityNode(CameraNode):
    key = 'quality'
    algorithm: QualityMonitor

    def start(self) -> None:
        parameters = self.declare(QualityParameters)
        self.algorithm = QualityMonitor(parameters)
        self._score = self.create_publisher(SegmentationQuality, 'quality/score', 10)
        self._segmentation = ImageOutput(self, 'quality/segmentation')
        self._error_map = ImageOutput(self, 'quality/error_map')
        self._overlay = ImageOutput(self, 'quality/overlay')
        self._doubt: str | None = 'no frame has been judged yet'
        if parameters.outside:
            self._pairing = Pairing(parameters.slop_s, self._on_pair)
            self.feed.followers.append(Follower(self, 'segmentation', IMAGE_TYPES, self._on_labels))

    def take_frame(self, frame: Frame) -> None:
        if self.algorithm.parameters.outside:
            self._pairing.add_frame(frame)
        super().take_frame(frame)

    def _on_labels(self, wire: Any, kind: str) -> None:
        with suppress(BadFrameError):  # The pair stays missing, which raises `no_segmentation` in time.
            self._pairing.add_labels(parse_packet(wire, kind))

    def _on_pair(self, frame: Frame, labels: Packet) -> None:
        if quality := self.algorithm.process_pair(frame, labels):
            self.publish(quality, frame)
        self.report_alerts(frame)

    def publish(self, result: Quality, frame: Frame | None) -> None:
        header = self.header(frame)
        self._doubt = 'the last segmentation failed' if result.failure else None
        self._score.publish(fill(SegmentationQuality(), result, header=header))
        if frame:
            self._segmentation.offer(header, lambda: result.segmentation(frame.size))
            self._error_map.offer(header, lambda: result.error_map(frame.size))
            self._overlay.offer(header, lambda: _drawn(frame, result))

    def health(self) -> str | None:
        return self._doubt


def main() -> int:
    return run_nodes(lambda: [QualityNode()])


if __name__ == '__main__':
    raise SystemExit(main())
