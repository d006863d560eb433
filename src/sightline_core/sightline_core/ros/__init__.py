"""The ROS side of a node: wiring only."""
