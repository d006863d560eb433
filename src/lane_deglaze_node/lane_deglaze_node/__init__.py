"""Removes windshield glaze, and detects lanes."""

from lane_deglaze_node.monitor import LaneMonitor, Lanes
from lane_deglaze_node.parameters import LaneParameters
from lane_deglaze_node.tracking import LaneLine

__all__ = ['LaneLine', 'LaneMonitor', 'LaneParameters', 'Lanes']
