"""Lane labels: single lines from a mask of paint, and the four slots that the networks predict."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

SLOTS = 4  # Two lines on either side, from left to right.
# A line's slope in the picture is its distance to the side, in camera heights.
NARROWEST_LANE, WIDEST_LANE, FARTHEST_OWN_LINE = 1.3, 4.6, 3.0


def _vanishing_point(mask: np.ndarray) -> np.ndarray | None:
    found = cv2.HoughLinesP(mask, 1, np.pi / 180, 30, minLineLength=mask.shape[0] / 10, maxLineGap=6)
    ends = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float)
    along = ends[:, 1] - ends[:, 0]
    ends = ends[np.abs(along[:, 1]) > 0.12 * np.abs(along[:, 0])][:30]
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    first, last = (np.column_stack([ends[:, end], np.ones(len(ends))]) for end in (0, 1))
    lines = np.cross(first, last) / lengths[:, None]
    pairs = np.array([(a, b) for a, b in combinations(lines, 2) if abs(a[0] * b[1] - a[1] * b[0]) > 0.3])
    if not len(pairs):
        return None
    points = np.cross(pairs[:, 0], pairs[:, 1])
    points = points / points[:, 2:]
    below = ends[:, :, 1].min(1) > points[:, 1:2] - 8
    return points[((np.exp(-((points @ lines.T / 8) ** 2)) * below) @ lengths).argmax(), :2]


def lines_from_mask(mask: np.ndarray) -> list[np.ndarray] | None:
    """Split a mask of lane paint into lines that run to one vanishing point. None if it does not split cleanly."""
    height = mask.shape[0]
    if (mask == 1).mean() < 0.0003:
        return []
    point = _vanishing_point((mask == 1).astype(np.uint8))
    if point is None:
        return None
    y, x = np.nonzero(mask == 1)
    y, x = (values[y > point[1] + 0.03 * height] for values in (y, x))
    angles = np.degrees(np.arctan2(x - point[0], y - point[1]))
    left, lines = np.ones(len(y), bool), {}
    for _ in range(7):
        votes = np.convolve(np.histogram(angles[left], 180, (-90, 90))[0], [1, 2, 3, 2, 1], 'same')
        peak = votes.argmax() - 89.5
        near = left & (np.abs(angles - peak) < 2 + 6 * np.cos(np.radians(peak)))
        left &= ~near
        if near.sum() < 70 or np.ptp(y[near]) < 0.04 * height:
            continue
        fit = np.polyfit(y[near], x[near], 1)
        if abs(np.degrees(np.arctan(fit[0])) - peak) < 9:
            rows = np.linspace(height * 1.1, min(y[near].min(), point[1] + 0.07 * height), 12)
            lines[fit[0]] = np.column_stack([np.polyval(fit, rows), rows]), near.sum()
    if sum(count for _, count in lines.values()) < 0.72 * len(y):
        return None
    kept: list[float] = []
    for slope in sorted(lines, key=abs):
        inner = [other for other in kept if other * slope > 0]
        reach = abs(slope - inner[-1]) < WIDEST_LANE if inner else abs(slope) < FARTHEST_OWN_LINE
        if reach and all(abs(slope - other) > NARROWEST_LANE for other in kept):
            kept.append(slope)
    return [lines[slope][0] for slope in kept] or None


def far_to_near(lane: np.ndarray) -> np.ndarray:
    """Order a lane's points down the picture, leaving out where a fisheye bends it up again."""
    lane = lane[::-1] if lane[0, 1] > lane[-1, 1] else lane
    return lane[np.concatenate([[True], lane[1:, 1] > np.maximum.accumulate(lane[:-1, 1])])]


def slot_columns(lanes: Sequence[np.ndarray], size: tuple[int, int], rows: int) -> np.ndarray:
    """Return (SLOTS, rows): each line's column as a share of the width, or -1 where it is absent."""
    heights = (np.arange(rows) + 0.5) * size[1] / rows - 0.5
    traced = []
    for lane in map(far_to_near, lanes):
        x = (np.interp(heights, lane[:, 1], lane[:, 0], np.nan, np.nan) + 0.5) / size[0]
        seen = np.flatnonzero((x > 0) & (x < 1))
        if len(seen) >= 3:
            slope = (x[seen[-1]] - x[seen[len(seen) // 2]]) / (seen[-1] - seen[len(seen) // 2])
            traced.append((slope, np.where((x > 0) & (x < 1), x, -1)))
    columns = np.full((SLOTS, rows), -1, np.float32)
    for slots, side in (((1, 0), -1), ((2, 3), 1)):
        ours = sorted((line for line in traced if line[0] * side > 0), key=lambda line: abs(line[0]))
        for slot, (_, x) in zip(slots, ours):
            columns[slot] = x
    return columns
