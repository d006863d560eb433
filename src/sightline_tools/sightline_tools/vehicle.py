"""The vehicle file. One feeds the launch files, the container and the offline runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
import re
from typing import Any

from ego_mask_node import EgoParameters
from failure_monitor_node import QualityParameters
from lane_deglaze_node import LaneParameters
from sightline_core.errors import SightlineError, unknown
from sightline_core.files import check_version, parse_yaml, read_yaml, shared_folder
from sightline_core.parameters import checked, specs, StreamParameters

FORMAT_VERSION = 1
NODES: dict[str, type] = {'ego': EgoParameters, 'quality': QualityParameters, 'lanes': LaneParameters}
TOPICS = ('image', 'camera_info', 'segmentation')
ROS_NAME = r'[A-Za-z_][A-Za-z0-9_]{0,99}'


@dataclass(frozen=True)
class CameraSetup:
    """Parameters are those that the user gave, checked."""

    name: str
    topics: Mapping[str, str]
    nodes: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {key: {} for key in NODES})
    stream: Mapping[str, Any] = field(default_factory=dict)

    def judging_outside(self) -> CameraSetup:
        nodes = {key: {**given, 'outside': True} if key == 'quality' else given for key, given in self.nodes.items()}
        return replace(self, nodes=nodes)


@dataclass(frozen=True)
class Vehicle:
    name: str
    cameras: Sequence[CameraSetup]


def bringup_folder(name: str) -> Path:
    in_checkout = Path(__file__).resolve().parents[3] / 'launch'
    return (
        in_checkout / name
        if (in_checkout / 'package.xml').exists()
        else shared_folder(__file__, 'sightline_bringup', name)
    )


def _mapping(value: Any, where: str, known: Iterable[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, (dict, type(None))):
        raise SightlineError(f'{where}: expected `key: value` pairs or {{}}, got a {type(value).__name__}')
    for key in value or {}:
        if known is not None and key not in known:
            raise SightlineError(f'{where}: {unknown("key", key, known)}')
    return value or {}


def _topic(value: Any, where: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(rf'/?{ROS_NAME}(/{ROS_NAME})*', value.strip()):
        raise SightlineError(f'{where}: expected a topic name, such as /camera/image_raw')
    return '/' + value.strip().lstrip('/')


def _camera(name: str, entry: Any, where: str, folder: Path) -> CameraSetup:
    if not re.fullmatch(ROS_NAME, str(name)):
        raise SightlineError(f"{where}: a camera's name takes letters, digits and _ only, and no digit first")
    entry = _mapping(entry, where, [*TOPICS, *NODES, *specs(StreamParameters)])
    if 'image' not in entry:
        raise SightlineError(f'{where}: the key `image` is missing')
    nodes = {
        key: checked(kind, _mapping(entry[key], f'{where}.{key}'), f'{where}.{key}', folder)
        for key, kind in NODES.items()
        if key in entry
    }
    if not nodes:
        raise SightlineError(f'{where}: no node would run; add `ego: {{}}`, `quality: {{}}` or `lanes: {{}}`')
    topics = {key: _topic(entry[key], f'{where}.{key}') for key in TOPICS if key in entry}
    stream = {key: entry[key] for key in specs(StreamParameters) if key in entry}
    camera = CameraSetup(name, topics, nodes, checked(StreamParameters, stream, where, folder))
    return camera.judging_outside() if 'segmentation' in topics else camera


def load_vehicle(file_or_name: str | Path) -> Vehicle:
    """Read a vehicle file, or one of the examples by name. Paths inside count from the file's folder."""
    path = Path(file_or_name).expanduser()
    if not path.is_file() and re.fullmatch(ROS_NAME, str(path)):
        examples = {example.stem: example for example in sorted(bringup_folder('vehicles').glob('*.yaml'))}
        if str(path) not in examples:
            raise SightlineError(f'no such file, and an {unknown("example vehicle", str(path), examples)}')
        path = examples[str(path)]
    document = _mapping(read_yaml(path), str(path), ('version', 'name', 'cameras'))
    check_version({'version': FORMAT_VERSION, **document}, FORMAT_VERSION, path)
    name = document.get('name', path.stem)
    if type(name) not in (str, int) or not re.fullmatch(r'\w[^/\\\0]{0,59}', str(name)):
        raise SightlineError(f'{path}: name: expected up to 60 characters with no slash, a letter or a digit first')
    cameras = _mapping(document.get('cameras'), f'{path}: cameras')
    if not cameras:
        raise SightlineError(f'{path}: there is no camera under `cameras`')
    return Vehicle(
        str(name), [_camera(key, entry, f'{path}: cameras.{key}', path.parent) for key, entry in cameras.items()]
    )


def _setting(setting: str) -> tuple[str, dict[str, Any]]:
    """Read NODE.KEY=VALUE, or a camera's KEY=VALUE."""
    name, equals, text = setting.partition('=')
    section, _, key = name.strip().rpartition('.')
    if not equals:
        raise SightlineError(f'--set {setting}: expected NODE.KEY=VALUE, such as lanes.deglaze=none')
    if section and section not in NODES:
        raise SightlineError(f'--set: {unknown("node", section, NODES)}')
    kind = NODES.get(section, StreamParameters)
    spec = specs(kind).get(key)
    value = text if spec is None or isinstance(spec.default, str) else parse_yaml(text, f'--set {name}')
    return section, checked(kind, {key: value}, f'--set {section or "camera"}')


def adjusted(vehicle: Vehicle, only: str | None = None, settings: Sequence[str] = ()) -> Vehicle:
    """Apply `--only` and `--set` to every camera."""
    kept = [key.strip() for key in only.split(',')] if only else list(NODES)
    for key in kept:
        if key not in NODES:
            raise SightlineError(f'--only: {unknown("node", key, NODES)}')
    changes: dict[str, dict[str, Any]] = {section: {} for section in ('', *NODES)}
    for section, values in map(_setting, settings):
        changes[section].update(values)
    cameras = []
    for camera in vehicle.cameras:
        if nodes := {key: {**given, **changes[key]} for key, given in camera.nodes.items() if key in kept}:
            cameras.append(replace(camera, nodes=nodes, stream={**camera.stream, **changes['']}))
    if not cameras:
        raise SightlineError(f'--only {only}: no camera of {vehicle.name} runs that')
    return replace(vehicle, cameras=cameras)


def vehicle_document(vehicle: Vehicle) -> dict[str, Any]:
    """Return what a file for this vehicle holds."""
    cameras = {
        camera.name: {**camera.topics, **camera.stream, **{key: dict(given) for key, given in camera.nodes.items()}}
        for camera in vehicle.cameras
    }
    return {'version': FORMAT_VERSION, 'name': vehicle.name, 'cameras': cameras}
