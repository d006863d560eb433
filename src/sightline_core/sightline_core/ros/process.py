"""Runs nodes until a signal, and ends cleanly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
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


def run_nodes(make: Callable[[], Sequence[CameraNode]]) -> int:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    cv2.setNumThreads(1)
    with ros_context():
        try:
            nodes = make()
        except SightlineError as error:
            print(f'sightline: {error}', file=sys.stderr)
            return 1
        executor = SingleThreadedExecutor()
        for node in nodes:
            executor.add_node(node)
        while not signals:
            executor.spin_once()  # The feeds' timers wake it four times a second.
        for node in nodes:
            node.finish()
        time.sleep(FLUSH_S)
        for node in nodes:
            node.destroy_node()
    return 0
