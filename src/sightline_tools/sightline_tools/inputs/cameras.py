"""Which of an input's topics are which camera."""

from __future__ import annotations

from dataclasses import replace
import re

from sightline_core.decoder import is_depth
from sightline_core.errors import SightlineError, unknown
from sightline_core.packets import COMPRESSED_IMAGE, IMAGE, Packet
from sightline_tools.inputs.base import CAMERA_INFO, Input
from sightline_tools.inputs.media import TOPIC
from sightline_tools.vehicle import CameraSetup, load_vehicle, Vehicle


def image_topics(source: Input) -> list[str]:
    return sorted(name for name, topic in source.topics.items() if topic.kind in (IMAGE, COMPRESSED_IMAGE))


def _is_camera(source: Input, topic: str) -> bool:
    if topic.startswith('/sightline/'):
        return False
    first = next(source.messages([topic]), None) if source.has_topics else None
    if source.has_topics and first is None:
        source.note(f'skipped {topic}: it has no messages')
        return False
    if first and isinstance(first.content, Packet) and is_depth(first.content, topic):
        source.note(f'skipped {topic}: it is a depth stream')
        return False
    return True


def _name(topic: str, taken: set[str]) -> str:
    name = re.sub(r'[^A-Za-z0-9]+', '_', topic).strip('_')[:90] or 'camera'
    name = f'camera_{name}' if name[0].isdigit() else name
    unique = next(n for n in (name, *(f'{name}_{k}' for k in range(2, len(taken) + 2))) if n.lower() not in taken)
    taken.add(unique.lower())
    return unique


def discover(source: Input) -> Vehicle:
    """Give every image stream all three nodes, and the CameraInfo that lies beside it."""
    streams = [topic for topic in image_topics(source) if _is_camera(source, topic)]
    if not streams:
        raise SightlineError('; '.join([f'{source.path}: holds no camera images', *source.notes]))
    cameras, taken = [], set[str]()
    for stream in streams:
        topics = {'image': stream}
        info = stream.removesuffix('/compressed').rpartition('/')[0] + '/camera_info'
        if info in source.topics and source.topics[info].kind == CAMERA_INFO:
            topics['camera_info'] = info
        cameras.append(CameraSetup('camera' if len(streams) == 1 else _name(stream, taken), topics))
    return Vehicle('vehicle', cameras)


def vehicle_for(source: Input, file_or_name: str | None) -> Vehicle:
    """Return the vehicle, with the cameras that this input can feed."""
    if not file_or_name:
        return discover(source)
    vehicle = load_vehicle(file_or_name)
    if not source.has_topics:
        first = vehicle.cameras[0]
        if len(vehicle.cameras) > 1:
            source.note(f'{source.path.name} is one stream, and is taken as the first camera, {first.name}')
        return replace(vehicle, cameras=[replace(first, topics={'image': TOPIC})])
    present = image_topics(source)
    missing = [camera for camera in vehicle.cameras if camera.topics['image'] not in present]
    complaints = [f'camera {c.name}: {unknown("image topic", c.topics["image"], present)}' for c in missing]
    if len(missing) == len(vehicle.cameras):
        raise SightlineError(f'{source.path}: {complaints[0]}')
    for complaint in complaints:
        source.note(complaint)
    for camera in vehicle.cameras:
        if (info := camera.topics.get('camera_info')) and info not in source.topics:
            source.note(f'camera {camera.name}: {info} is not in the bag, so it is uncalibrated')
    return vehicle
