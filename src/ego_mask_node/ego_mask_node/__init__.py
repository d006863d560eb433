"""Masks the vehicle's own body, and notices a moved camera."""

from ego_mask_node.alignment import Alignment
from ego_mask_node.body import EgoBody
from ego_mask_node.body_filter import BodyFilter
from ego_mask_node.monitor import EgoMonitor, EgoResult
from ego_mask_node.parameters import EgoParameters

__all__ = ['Alignment', 'BodyFilter', 'EgoBody', 'EgoMonitor', 'EgoParameters', 'EgoResult']
