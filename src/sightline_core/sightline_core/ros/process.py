"""Runs nodes until a signal, and ends cleanly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
import signal
import sys
import time

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from sightline_core.errors import SightlineError
from sightline_core.ros.node import CameraNode

FLUSH_S = 0.2  # For the last messages to leave.


@contextmanager
def ros_context(args: list[str] | None = None) -> Iterator[None]:
    """rclpy's own signal handlers would close the context before the last contours are out."""
    rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.try_shutdown()


def _serve(nodes: Sequence[CameraNode], endings: list[int]) -> None:
    """Each camera has a thread, so that its frames never wait for another's. If one ends, all do."""
    executor = SingleThreadedExecutor()
    try:
        for node in nodes:
            executor.add_node(node)
        while not endings:
            executor.spin_once()  # The feed's timer wakes it four times a second.
        for node in nodes:
            node.finish()
    finally:
        endings.append(0)


def run_nodes(make: Callable[[], Sequence[CameraNode]]) -> int:
    endings: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: endings.append(number))
    cv2.setNumThreads(1)
    sys.setswitchinterval(0.001)
    with ros_context():
        try:
            nodes = make()
        except SightlineError as error:
            print(f'sightline: {error}', file=sys.stderr)
            return 1
        cameras = [[node for node in nodes if node.feed is feed] for feed in dict.fromkeys(n.feed for n in nodes)]
        with ThreadPoolExecutor(len(cameras)) as pool:
            serving = [pool.submit(_serve, camera, endings) for camera in cameras]
            while wait(serving, FLUSH_S).not_done:  # A signal's handler runs only when this thread wakes.
                pass
        for served in serving:
            served.result()
        time.sleep(FLUSH_S)
        for node in nodes:
            node.destroy_node()
    return 0
