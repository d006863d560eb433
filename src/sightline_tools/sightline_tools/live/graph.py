"""The nodes that a vehicle file asks for. The launch files, the container and `replay` all start from this."""

from __future__ import annotations

from dataclasses import dataclass
import os
from typing import Any

from lane_deglaze_node import LaneParameters
from sightline_tools.vehicle import bringup_folder, Vehicle

# In the order in which a shared process serves them: the lanes are the most urgent.
NODE_CLASSES = {
    'lanes': ('lane_deglaze_node', 'LaneNode'),
    'ego': ('ego_mask_node', 'EgoNode'),
    'quality': ('failure_monitor_node', 'QualityNode'),
}


@dataclass(frozen=True)
class NodeSpec:
    key: str
    camera: str
    namespace: str
    parameters: dict[str, Any]
    remappings: list[tuple[str, str]]

    @property
    def package(self) -> str:
        """Return the package's name, which its executable has too."""
        return NODE_CLASSES[self.key][0]

    @property
    def remap_arguments(self) -> list[str]:
        return [word for name, topic in self.remappings for word in ('-r', f'{name}:={topic}')]


def ground_frame(vehicle: Vehicle) -> str:
    lanes = next((camera.nodes['lanes'] for camera in vehicle.cameras if 'lanes' in camera.nodes), {})
    return LaneParameters(**lanes).ground_frame


def node_specs(vehicle: Vehicle, state_dir: str, namespace: str = '/sightline') -> list[NodeSpec]:
    shared = {'vehicle': vehicle.name, 'state_dir': state_dir, 'marker_frame': ground_frame(vehicle)}
    root = f'/{namespace.strip("/")}'.rstrip('/')
    moved = [(f'/sightline/{name}', f'{root}/{name}') for name in ('alerts', 'markers') if root != '/sightline']
    return [
        NodeSpec(
            key,
            camera.name,
            f'{root}/{camera.name}',
            {**shared, **camera.stream, **camera.nodes[key]},
            [*camera.topics.items(), *moved],
        )
        for camera in vehicle.cameras
        for key in NODE_CLASSES
        if key in camera.nodes
    ]


def playback_environment() -> dict[str, str]:
    """Return what a replay adds to the environment, so that its frames stay on this machine and get through."""
    wanted = {
        'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST',
        'FASTRTPS_DEFAULT_PROFILES_FILE': str(bringup_folder('dds') / 'fastdds.xml'),
    }
    if os.environ.get('ROS_DISTRO') == 'humble':
        wanted = {'ROS_LOCALHOST_ONLY': '1'}
    return {name: value for name, value in wanted.items() if name not in os.environ}
