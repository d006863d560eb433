"""An rviz layout for one vehicle."""

from __future__ import annotations

from typing import Any

from sightline_core.files import read_yaml
from sightline_tools.live.graph import ground_frame, node_specs
from sightline_tools.vehicle import bringup_folder, Vehicle


def layout(vehicle: Vehicle, namespace: str = '/sightline') -> dict[str, Any]:
    """Each camera shows one overlay at first, since drawing costs. The others are there to tick."""
    document = read_yaml(bringup_folder('rviz') / 'layout.rviz')
    manager = document['Visualization Manager']
    manager['Global Options']['Fixed Frame'] = ground_frame(vehicle)
    markers, shown = manager['Displays'][-1]['Topic'], set()
    for spec in node_specs(vehicle, '', namespace):
        markers['Value'] = spec.namespace.rpartition('/')[0] + '/markers'
        topic = {**markers, 'Value': f'{spec.namespace}/{spec.key}/overlay', 'Depth': 1}
        display = {'Class': 'rviz_default_plugins/Image', 'Name': f'{spec.camera} {spec.key}', 'Topic': topic}
        manager['Displays'].append({**display, 'Enabled': spec.camera not in shown or len(vehicle.cameras) == 1})
        shown.add(spec.camera)
    return document
