"""Runs the algorithms on recorded input, with no ROS."""
