"""Starts a vehicle's nodes."""

from launch import LaunchDescription

from sightline_tools.live.launching import argument, describe


def generate_launch_description() -> LaunchDescription:
    return describe(
        argument('vehicle', None, 'A vehicle file, or the name of an example vehicle.'),
        argument('state_dir', '', 'Folder of the alignment references; empty for $ROS_HOME/sightline.'),
        argument('use_sim_time', 'false', 'Use the /clock topic.'),
    )
