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


def _serve(node: CameraNode, endings: list[int]) -> None:
    """Each node has a thread, so that lanes never wait for another node or camera. If one ends, all do."""
    executor = SingleThreadedExecutor()
    try:
        executor.add_node(node)
        while not endings:
            executor.spin_once()  # Its timers wake it at least once a second.
            if node.owns_feed:
                node.feed.rest()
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
        with ThreadPoolExecutor(len(nodes)) as pool:
            serving = [pool.submit(_serve, node, endings) for node in nodes]
            while wait(serving, FLUSH_S).not_done:  # A signal's handler runs only when this thread wakes.
                pass
        for served in serving:
            served.result()
        time.sleep(FLUSH_S)
        for node in nodes:
            node.destroy_node()
    return 0
