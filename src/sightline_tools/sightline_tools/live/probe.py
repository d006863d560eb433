"""Listens to the live topics for a few seconds, for `sightline doctor`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any

from sensor_msgs.msg import CameraInfo

from sightline_core.errors import unknown
from sightline_core.packets import parse_packet
from sightline_core.ros.process import ros_context
from sightline_core.ros.topics import Follower, IMAGE_TYPES
from sightline_tools.doctor import examine_frame, Finding, NOTE, OK, PROBLEM
from sightline_tools.inputs.base import CAMERA_INFO
from sightline_tools.live.replay import Session
from sightline_tools.vehicle import CameraSetup

DISCOVERY_S, LISTEN_S = 2.0, 3.0
DISCOVERY_ROUNDS = 5


class Listener:
    def __init__(self, session: Session, role: str, topic: str) -> None:
        self.count, self.last = 0, tuple[Any, ...]()
        types = {CAMERA_INFO: CameraInfo} if role == 'camera_info' else IMAGE_TYPES
        self.follower = Follower(session.node, topic, types, self._take)

    def _take(self, *message: Any) -> None:
        self.count, self.last = self.count + 1, message


def _examine_camera(camera: CameraSetup, heard: dict[str, Listener], published: list[str]) -> Iterator[Finding]:
    for role, listener in heard.items():
        topic = camera.topics[role]
        if listener.count:
            yield OK, f'{camera.name}: {topic} at {listener.count / LISTEN_S:.0f} Hz'
        else:
            hint = f' ({unknown("topic", topic, published)})' if published and topic not in published else ''
            yield (
                NOTE if role == 'camera_info' else PROBLEM,
                f'{camera.name}: {topic}: {listener.follower.why_silent()}{hint}',
            )
    if 'segmentation' in heard and not find_spec('message_filters'):
        yield PROBLEM, f'{camera.name}: an outside segmenter needs the ROS package message_filters'
    if heard['image'].count:
        info = heard['camera_info'].last[:1] if 'camera_info' in heard else ()
        yield from examine_frame(camera, parse_packet(*heard['image'].last), next(iter(info), None))


def _discover(session: Session, wanted: set[str]) -> list[str]:
    """Return the image topics that are published. A missed announcement is repeated only after some seconds."""
    for _ in range(DISCOVERY_ROUNDS):
        session.wait(DISCOVERY_S)
        topics = session.node.get_topic_names_and_types()
        found = [name for name, kinds in topics if IMAGE_TYPES.keys() & kinds and session.node.count_publishers(name)]
        if found and wanted <= set(found):
            break
    return found


def examine_topics(cameras: Sequence[CameraSetup]) -> Iterator[Finding]:
    with ros_context([]):
        session = Session()
        published = _discover(session, {camera.topics['image'] for camera in cameras})
        cameras = cameras or [CameraSetup(n, {'image': n}) for n in published if not n.startswith('/sightline/')]
        if not published:
            yield (
                PROBLEM,
                "no image topic is published; check the driver, and that ROS_DOMAIN_ID is the same as the driver's",
            )
        heard = [{role: Listener(session, role, topic) for role, topic in camera.topics.items()} for camera in cameras]
        session.wait(LISTEN_S)
        for camera, listeners in zip(cameras, heard):
            yield from _examine_camera(camera, listeners, published)
