"""Plays a bag, a video or a folder of images through the nodes, and ends when it does."""

from launch import LaunchDescription

from sightline_tools.live.launching import argument, describe


def generate_launch_description() -> LaunchDescription:
    return describe(
        argument('bag', None, 'What to play.'),
        argument('vehicle', '', 'A vehicle file or name; empty for all three nodes on every image stream.'),
        argument('state_dir', '', "Folder of the alignment references; empty to leave the vehicle's own alone."),
        argument('use_sim_time', 'true', 'Use the /clock topic, which the player publishes.'),
    )
