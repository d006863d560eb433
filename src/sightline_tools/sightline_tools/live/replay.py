"""`sightline replay`: an input through the real nodes, over DDS, in real time."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
import os
from pathlib import Path
import subprocess
import tempfile
import time

from ament_index_python.packages import get_package_share_directory
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rosbags.typesys import get_types_from_msg

from sightline_core.errors import SightlineError
from sightline_core.ros.process import ros_context
from sightline_tools.bag_writer import BagWriter
from sightline_tools.inputs.bags import typestore
from sightline_tools.live.collector import Collector
from sightline_tools.live.graph import node_specs, playback_environment
from sightline_tools.live.player import Player
from sightline_tools.live.processes import running
from sightline_tools.offline.job import Job, Options
from sightline_tools.offline.output import say, say_alert, write_run
from sightline_tools.offline.prefetch import prefetched

DRAIN_S = 0.6


class Session:
    """The player's node. Its `wait` serves subscriptions, and notices a node that has died."""

    def __init__(self) -> None:
        self.node, self._executor = rclpy.create_node('sightline_player'), SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self.watched: dict[str, subprocess.Popen[bytes]] = {}

    def wait(self, duration_s: float) -> None:
        end_s = time.monotonic() + duration_s
        for _ in range(4):  # Even a late player reads what the nodes say.
            self._executor.spin_once(0)
        while (left_s := end_s - time.monotonic()) > 0:
            self._executor.spin_once(left_s)
        for name, process in self.watched.items():
            if process.poll() is not None:
                raise SightlineError(f'the node {name} ended with status {process.returncode}')


def _register_interfaces() -> None:
    for path in Path(get_package_share_directory('sightline_interfaces'), 'msg').glob('*.msg'):
        definition = path.read_text(encoding='utf-8')
        typestore().register(get_types_from_msg(definition, f'sightline_interfaces/msg/{path.stem}'))


def play_only(path: Path, options: Options, rate: float, shared_process: bool) -> None:
    """Publish the input for nodes that something else has started."""
    job = Job(path, options)
    os.environ.update(playback_environment())
    with ros_context([]):
        session = Session()
        player = Player(session.node, job, session.wait, rate)
        player.wait_for_nodes(shared_process)
        player.play()
        session.wait(DRAIN_S)


def replay(path: Path, options: Options, rate: float, out: Path | None, record: Path | None) -> None:
    job = Job(path, replace(options, state=None))
    os.environ.update(playback_environment())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix='sightline-')))
        bag = stack.enter_context(BagWriter(record)) if record else None
        stack.enter_context(ros_context([]))
        session = Session()
        player = Player(session.node, job, session.wait, rate)
        collector = Collector(session.node, job, lambda camera, alert: say_alert(player.time_s, camera, alert))
        specs = node_specs(job.vehicle, str((options.state or folder).absolute()))
        processes = stack.enter_context(running(specs, folder))
        session.watched = {f'{spec.camera}/{spec.key}': process for spec, process in zip(specs, processes)}
        player.wait_for_nodes()
        collector.counts.clear()
        if bag:
            _register_interfaces()
            collector.record = lambda topic, kind, data: bag.write(topic, player.arrived_ns, kind, data)
        player.play(bag.write if bag else None)
        session.wait(DRAIN_S)
        session.watched = {}
        for process in processes:
            process.terminate()
        session.wait(DRAIN_S)
    for (camera, topic), count in sorted(collector.counts.items()):
        say(f'{camera}: {count} messages on {topic}')
    if record:
        say(f'recorded: {record}')
    if out:
        write_run(job, prefetched(collector.outcomes()), out, alerts=False)
