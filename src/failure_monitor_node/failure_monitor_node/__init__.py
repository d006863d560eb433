"""Predicts, with no ground truth, when semantic segmentation is failing."""

from failure_monitor_node.monitor import Quality, QualityMonitor
from failure_monitor_node.parameters import QualityParameters

__all__ = ['Quality', 'QualityMonitor', 'QualityParameters']
