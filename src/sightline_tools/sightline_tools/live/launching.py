"""What the two launch files share."""

from __future__ import annotations

import atexit
from pathlib import Path
import shutil
import tempfile
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.conditions import evaluate_condition_expression
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
import yaml

from sightline_tools.live.graph import node_specs, playback_environment
from sightline_tools.live.rviz import layout
from sightline_tools.offline.job import Job, Options
from sightline_tools.offline.pipeline import Intake, Pipeline
from sightline_tools.vehicle import load_vehicle, Vehicle, vehicle_document

RESPAWN = {'respawn': True, 'respawn_delay': 1.0, 'output': 'screen'}


def argument(name: str, default: str | None, description: str) -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def describe(*own: DeclareLaunchArgument) -> LaunchDescription:
    shared = [
        argument('rviz', 'false', 'Open rviz with a layout for the vehicle.'),
        argument('container', 'false', 'Run all nodes in one process, which decodes each frame once.'),
        argument('namespace', '/sightline', 'The namespace above the cameras.'),
        argument('params_file', '', 'A ROS parameter file, applied after the vehicle file.'),
        argument('log_level', 'info', 'debug, info, warn, error or fatal.'),
    ]
    replays = any(entry.name == 'bag' for entry in own)
    return LaunchDescription([*own, *shared, OpaqueFunction(function=_actions, args=[replays])])


def _flag(context: LaunchContext, name: str) -> bool:
    return bool(evaluate_condition_expression(context, [LaunchConfiguration(name)]))


def _write(path: Path, document: Any) -> str:
    path.write_text(yaml.safe_dump(document, sort_keys=False), encoding='utf-8')
    return str(path)


def _nodes(context: LaunchContext, vehicle: Vehicle, state_dir: str, folder: Path) -> list[Node]:
    given = context.launch_configurations
    common = [{'use_sim_time': _flag(context, 'use_sim_time')}, *filter(None, [given['params_file']])]
    options = {'ros_arguments': ['--log-level', given['log_level']], **RESPAWN}
    if _flag(context, 'container'):
        resolved = _write(folder / 'vehicle.yaml', vehicle_document(vehicle))
        arguments = [resolved, f'--state={state_dir}', f'--namespace={given["namespace"]}']
        return [
            Node(package='sightline_tools', executable='container', arguments=arguments, parameters=common, **options)
        ]
    return [
        Node(
            package=spec.package,
            executable=spec.package,
            name=spec.key,
            namespace=spec.namespace,
            remappings=spec.remappings,
            parameters=[{k: ParameterValue(v, value_type=type(v)) for k, v in spec.parameters.items()}, *common],
            **options,
        )
        for spec in node_specs(vehicle, state_dir, given['namespace'])
    ]


def _actions(context: LaunchContext, replays: bool) -> list[Any]:
    given, actions = context.launch_configurations, list[Any]()
    folder = Path(tempfile.mkdtemp(prefix='sightline-'))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    if replays:
        vehicle = Job(Path(given['bag']).expanduser(), Options(given['vehicle'])).vehicle
        actions += [SetEnvironmentVariable(name, value) for name, value in playback_environment().items()]
        arguments = ['play', str(Path(given['bag']).expanduser()), f'--vehicle={given["vehicle"]}']
        arguments += ['--container'] * _flag(context, 'container')
        # The command takes no --ros-args, which a Node action would add.
        actions.append(ExecuteProcess(cmd=['sightline', *arguments], output='screen', on_exit=Shutdown()))
    else:
        vehicle = load_vehicle(given['vehicle'])
        for camera in vehicle.cameras:  # A missing file ends the launch here, where a node would respawn for ever.
            Intake(camera, stills=False)
            Pipeline(camera, None, None, stills=False)
    actions += _nodes(context, vehicle, given['state_dir'] or (str(folder) if replays else ''), folder)
    if _flag(context, 'rviz'):
        config = _write(folder / 'vehicle.rviz', layout(vehicle, given['namespace']))
        clock = {'use_sim_time': _flag(context, 'use_sim_time')}
        actions.append(Node(package='rviz2', executable='rviz2', arguments=['-d', config], parameters=[clock]))
    return actions
