"""`sightline doctor`: why does nothing come out?"""

from __future__ import annotations

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from sightline_core.errors import BadFrameError, SightlineError
from sightline_core.packets import Packet
from sightline_tools.inputs import Message, open_input
from sightline_tools.inputs.cameras import vehicle_for
from sightline_tools.offline.pipeline import Intake, Pipeline
from sightline_tools.vehicle import CameraSetup, load_vehicle

OK, NOTE, PROBLEM = 'ok', 'note', 'PROBLEM'
Finding = tuple[str, str]


def examine_networks(camera: CameraSetup) -> Iterator[Finding]:
    for key, given in camera.nodes.items():
        try:
            algorithm = Pipeline(CameraSetup(camera.name, camera.topics, {key: given}), None, None, False).algorithms[0]
        except SightlineError as error:
            yield PROBLEM, f'{camera.name}: {key}: {error}'
        else:
            yield (
                OK,
                f'{camera.name}: {key}: '
                + ', '.join(f'{n.path.name} on {n.provider} in {n.precision}' for n in algorithm.networks),
            )


def examine_frame(camera: CameraSetup, packet: Packet | BadFrameError, info: Any) -> Iterator[Finding]:
    intake = Intake(camera, stills=False)
    if info is not None:
        intake.stream.set_camera_info(info)
    outcome = intake.take(Message(camera.topics['image'], 0, packet), 0.0, False)
    for alert in outcome.alerts:
        yield PROBLEM, f'{camera.name}: {alert.text}'
    if frame := outcome.frame:
        yield OK, '{}: {}x{} {} decodes'.format(camera.name, *frame.size, frame.packet.encoding)
        if frame.camera:
            yield OK, f'{camera.name}: calibrated, {frame.camera.model}'
        else:
            yield NOTE, f'{camera.name}: no calibration, so no angles and no lanes in metres'


def _examine_input(path: Path, vehicle: str | None) -> Iterator[Finding]:
    source = open_input(path)
    for camera in vehicle_for(source, vehicle).cameras:
        yield from examine_networks(camera)
        first = {role: [m.content for m in islice(source.messages([t]), 1)] for role, t in camera.topics.items()}
        for role in (role for role, found in first.items() if not found):
            yield NOTE if role == 'camera_info' else PROBLEM, f'{camera.name}: no message on {camera.topics[role]}'
        for packet in first['image']:
            yield from examine_frame(camera, packet, next(iter(first.get('camera_info', [])), None))
    yield from ((NOTE, note) for note in source.notes)


def _examine_live(vehicle: str | None) -> Iterator[Finding]:
    cameras = load_vehicle(vehicle).cameras if vehicle else []
    for camera in cameras or [CameraSetup('default', {})]:
        yield from examine_networks(camera)
    if not (find_spec('rclpy') and find_spec('sightline_interfaces')):
        yield (
            NOTE,
            'ROS 2 and the built workspace are not sourced, so no live topic was checked; name a bag to check it',
        )
        return
    from sightline_tools.live.probe import examine_topics

    yield from examine_topics(cameras)


def examine(path: Path | None, vehicle: str | None) -> Iterator[Finding]:
    try:
        yield from _examine_input(path, vehicle) if path else _examine_live(vehicle)
    except SightlineError as error:
        yield PROBLEM, str(error)
