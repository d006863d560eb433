"""The real nodes, over DDS. These modules need ROS."""
