"""All of a vehicle's nodes in one process, which receives and decodes each frame once."""

from __future__ import annotations

import argparse
from importlib import import_module
import sys

from rclpy.parameter import Parameter
from rclpy.utilities import remove_ros_args

from sightline_core.ros.feed import Feed
from sightline_core.ros.node import CameraNode
from sightline_core.ros.process import run_nodes
from sightline_tools.live.graph import NODE_CLASSES, node_specs, NodeSpec
from sightline_tools.vehicle import load_vehicle


def make_nodes(specs: list[NodeSpec]) -> list[CameraNode]:
    feeds: dict[str, Feed] = {}
    nodes = []
    for spec in specs:
        kind = getattr(import_module(f'{spec.package}.node'), NODE_CLASSES[spec.key][1])
        node = kind(
            feeds.get(spec.camera),
            namespace=spec.namespace,
            cli_args=['--ros-args', *spec.remap_arguments],
            parameter_overrides=[Parameter(name, value=value) for name, value in spec.parameters.items()],
            # Each service is one more thing that the executor looks at for every frame.
            start_parameter_services=False,
        )
        feeds[spec.camera] = node.feed
        nodes.append(node)
    return nodes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('vehicle', help='a vehicle file, or the name of an example')
    parser.add_argument('--state', default='', help='folder of the alignment references (default: $ROS_HOME/sightline)')
    parser.add_argument('--namespace', default='/sightline')
    args = parser.parse_args(remove_ros_args()[1:])
    return run_nodes(lambda: make_nodes(node_specs(load_vehicle(args.vehicle), args.state, args.namespace)))


if __name__ == '__main__':
    sys.exit(main())
