"""What the three nodes share. Only `sightline_core.ros` needs ROS."""
