"""Publishes an input's messages in real time."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
import time
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from sightline_core.errors import BadFrameError, SightlineError
from sightline_core.ros.topics import ALERTS_QOS
from sightline_tools.bag_writer import serialized
from sightline_tools.offline.job import Job, STATIC_TRANSFORMS
from sightline_tools.offline.output import progress
from sightline_tools.offline.prefetch import prefetched

START_TIMEOUT_S = 90.0
SETTLE_S = 0.7  # A match is seen by the publisher a little before the subscriber is ready.
Sink = Callable[[str, int, str, bytes], None]


def message_class(kind: str) -> Any:
    package, _, name = kind.rpartition('/')
    return getattr(import_module(package.replace('/', '.')), name)


class Player:
    """`wait` passes the time, and may do the caller's work meanwhile."""

    def __init__(self, node: Node, job: Job, wait: Callable[[float], None], rate: float = 1.0) -> None:
        if not 0.01 <= rate <= 100:
            raise SightlineError(f'--rate {rate:g} is outside 0.01 to 100')
        self._job, self._wait, self._rate = job, wait, rate
        self._clock = node.create_publisher(Clock, '/clock', 10)
        self._publishers = {}
        self.time_s, self.arrived_ns = 0.0, 0
        for topic in job.topics:
            try:
                kind = message_class(job.source.topics[topic].kind)
            except ImportError:
                job.source.note(f'{topic} is not played: this ROS has no {job.source.topics[topic].kind}')
                continue
            self._publishers[topic] = node.create_publisher(
                kind, topic, ALERTS_QOS if topic == STATIC_TRANSFORMS else 5
            )

    def wait_for_nodes(self, shared_process: bool = False) -> None:
        expected = dict.fromkeys(self._publishers, 0)
        for camera in self._job.cameras.values():
            for role, topic in camera.topics.items():
                if topic in expected and (role != 'segmentation' or 'quality' in camera.nodes):
                    expected[topic] += 1 if shared_process or role == 'segmentation' else len(camera.nodes)
        deadline_s = time.monotonic() + START_TIMEOUT_S
        while waiting := [
            name for name, count in expected.items() if self._publishers[name].get_subscription_count() < count
        ]:
            if time.monotonic() > deadline_s:
                raise SightlineError(f'the nodes did not subscribe to {waiting[0]} within {START_TIMEOUT_S:g} s')
            self._wait(0.05)
        self._wait(SETTLE_S)

    def play(self, record: Sink | None = None) -> None:
        images = {camera.topics['image'] for camera in self._job.cameras.values()}
        readable = (m for m in self._job.source.messages(self._publishers) if not isinstance(m.content, BadFrameError))
        start: tuple[int, float] | None = None
        with progress(self._job.frame_count, 'playing') as bar:
            for message, (kind, data) in prefetched((message, serialized(message.content)) for message in readable):
                if message.topic != STATIC_TRANSFORMS:
                    start = start or (message.arrived_ns, time.monotonic())
                    self.time_s = (message.arrived_ns - start[0]) / 1e9
                    self._wait(start[1] + self.time_s / self._rate - time.monotonic())
                self.arrived_ns = message.arrived_ns
                seconds, nanoseconds = divmod(message.arrived_ns, 10**9)
                self._clock.publish(Clock(clock=Time(sec=seconds, nanosec=nanoseconds)))
                self._publishers[message.topic].publish(data)
                if record:
                    record(message.topic, message.arrived_ns, kind, data)
                bar.update(message.topic in images)
