"""The real nodes over DDS: ego on every camera, quality and lanes on the front one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
import os
from pathlib import Path
import struct
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
from rclpy.qos import QoSProfile
from sightline_interfaces.msg import LaneArray
import yaml

from benchmarks.drives import looped, Row
from benchmarks.speed.pictures import packets, PAPER_SIZE, SIZES
from sightline_core.camera import Size
from sightline_core.ros.process import ros_context
from sightline_tools.bag_writer import serialized
from sightline_tools.live.graph import node_specs, playback_environment
from sightline_tools.live.player import message_class
from sightline_tools.live.processes import running, stop
from sightline_tools.live.replay import Session
from sightline_tools.vehicle import CameraSetup, Vehicle, vehicle_document

WARM_UP_S = 5.0
STAMP = struct.Struct('<iI')  # After the four bytes that every serialized message starts with.


@contextmanager
def _nodes(vehicle: Vehicle, shared_process: bool) -> Iterator[list[subprocess.Popen[bytes]]]:
    with tempfile.TemporaryDirectory() as folder:
        if not shared_process:
            with running(node_specs(vehicle, folder), Path(folder)) as processes:
                yield processes
            return
        (file := Path(folder, 'vehicle.yaml')).write_text(yaml.safe_dump(vehicle_document(vehicle)), encoding='utf-8')
        command = [sys.executable, '-m', 'sightline_tools.live.container', str(file), '--state', folder]
        processes = [subprocess.Popen([*command, '--ros-args', '--log-level', 'error'])]
        try:
            yield processes
        finally:
            stop(processes)


class Cameras(Session):
    """Publishes the frames, and times the lanes that come back."""

    def __init__(self, names: list[str], size: Size, encoding: str, rate_hz: int) -> None:
        super().__init__()
        self._rate_hz = rate_hz
        given = [serialized(replace(packet, frame_id='lens')) for packet in packets(size, encoding)]
        self._wires, self._tick, self._delays_ms = [bytearray(wire) for _, wire in given], 0, list[float]()
        kind = message_class(given[0][0])
        self.publishers = [self.node.create_publisher(kind, f'/{name}/image', QoSProfile(depth=2)) for name in names]
        self.node.create_subscription(LaneArray, '/sightline/front/lanes/detections', self._time, 30, raw=True)

    def _time(self, wire: bytes) -> None:
        seconds, nanoseconds = STAMP.unpack_from(wire, 4)
        self._delays_ms.append((time.time_ns() - seconds * 10**9 - nanoseconds) / 1e6)

    def play(self, duration_s: float) -> np.ndarray:
        started_s, self._delays_ms = time.monotonic(), []
        for step in range(round(duration_s * self._rate_hz)):
            self._tick += 1
            for publisher in self.publishers:
                STAMP.pack_into(wire := looped(self._wires, self._tick), 4, *divmod(time.time_ns(), 10**9))
                publisher.publish(bytes(wire))
            self.wait(started_s + (step + 1) / self._rate_hz - time.monotonic())
        return np.array(self._delays_ms)


def measure(
    count: int,
    size: Size,
    encoding: str,
    shared_process: bool,
    duration_s: float,
    stretches: int = 1,
    rate_hz: int = 30,
) -> Iterator[Row]:
    """Yield, for each stretch: share of frames with lanes, median and p99 latency, cores, and memory."""
    names = ['front', 'rear', 'left', 'right'][:count]
    cameras = [CameraSetup(name, {'image': f'/{name}/image'}) for name in names]
    vehicle = Vehicle('bench', [cameras[0], *(replace(camera, nodes={'ego': {}}) for camera in cameras[1:])])
    os.environ.update(playback_environment())
    with _nodes(vehicle, shared_process) as started, ros_context([]):
        source, processes = (
            Cameras(names, size, encoding, rate_hz),
            [psutil.Process(process.pid) for process in started],
        )
        source.watched = {str(process.pid): process for process in started}
        while not (all(p.get_subscription_count() for p in source.publishers) and len(source.play(0.5))):
            source.wait(0.1)
        source.play(WARM_UP_S)
        for _ in range(stretches):
            cpu_s, started_s = sum(sum(p.cpu_times()[:2]) for p in processes), time.monotonic()
            delays_ms = source.play(duration_s)
            cores = (sum(sum(p.cpu_times()[:2]) for p in processes) - cpu_s) / (time.monotonic() - started_s)
            memory_mb = sum(process.memory_info().rss for process in processes) / 1e6
            yield len(delays_ms) / duration_s / rate_hz, *np.percentile(delays_ms, (50, 99)), cores, memory_mb
        source.node.destroy_node()


def graphs(papers: Path) -> Iterator[Row]:
    cases = [(1, size, encoding, True) for size in SIZES for encoding in ('raw', 'jpeg')]
    cases += [(4, PAPER_SIZE, 'raw', True), (4, PAPER_SIZE, 'jpeg', True), (4, PAPER_SIZE, 'raw', False)]
    for count, size, encoding, shared in cases:
        name = f'{count} x {size[0]}x{size[1]} {encoding}' + ', a process for each node' * (not shared)
        yield from ((name, *row) for row in measure(count, size, encoding, shared, 5.0 * count))


def soak(papers: Path) -> Iterator[Row]:
    for index, row in enumerate(measure(4, SIZES[0], 'raw', True, 300.0, 6, rate_hz=10)):
        yield f'{5 * index} to {5 * index + 5}', *row
