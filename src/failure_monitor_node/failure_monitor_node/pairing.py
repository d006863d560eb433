"""Pairs live frames with an outside segmenter's output, through message_filters."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from sightline_core.errors import SightlineError
from sightline_core.frame import Frame
from sightline_core.packets import Packet
from sightline_core.ros.messages import header_of

QUEUED = 30  # Frames: how late a segmentation may be.


class Pairing:
    """Takes messages from our own subscriptions, whose QoS follows the publishers."""

    def __init__(self, slop_s: float, callback: Callable[[Frame, Packet], None]) -> None:
        try:
            import message_filters
        except ImportError:
            text = 'judging a live segmentation topic needs the ROS package message_filters; `sightline run` does not'
            raise SightlineError(text) from None
        self._library, self._slop_s, self._callback = message_filters, max(slop_s, 1e-9), callback
        self._epoch = 0
        self._restart()

    def _restart(self) -> None:
        self._inputs = [self._library.SimpleFilter(), self._library.SimpleFilter()]
        synchronizer = self._library.ApproximateTimeSynchronizer(self._inputs, QUEUED, self._slop_s)
        synchronizer.registerCallback(lambda frame, labels: self._callback(frame.item, labels.item))

    def _signal(self, index: int, packet: Packet, item: Any) -> None:
        self._inputs[index].signalMessage(SimpleNamespace(header=header_of(packet), item=item))

    def add_frame(self, frame: Frame) -> None:
        # The synchronizer drops its oldest stamps first, so after a jump back it would keep only stale ones.
        if frame.epoch != self._epoch:
            self._epoch = frame.epoch
            self._restart()
        self._signal(0, frame.packet, frame)

    def add_labels(self, packet: Packet) -> None:
        self._signal(1, packet, packet)
