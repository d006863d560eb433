"""From the network's chances to an outline, snapped to the edges that stay put."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sightline_core.camera import rescale, Size

SMALLEST_SHARE = 0.003  # Of the picture: smaller patches of body, and smaller holes in it, are noise.
DOUBTFUL_ODDS = -0.7  # With a drive's edges to check it, what the network half believes is a candidate.
SPACING_PX = 3
EDGE_PX = 0.3  # The pixels that an edge blurs hold some body too.
MARGIN_PX = 12  # The outline runs on beyond the picture, so that it does not bend at the picture's edge.
OFFSETS_PX = np.arange(-20, 20.1, 0.5, dtype=np.float32)
VOTE_COST = 0.015  # For each pixel and unit of log-odds that the outline moves against the network.
FAINT_EDGE, CLEAR_EDGE, EDGE_REWARD = 0.06, 0.2, 1.5
BEND_COST = 0.12  # For each pixel of difference between neighbouring points' offsets.


@dataclass(frozen=True)
class Outline:
    """What is not scene, as polygons under the even-odd rule, at working size."""

    size: Size
    polygons: list[np.ndarray]
    outwards: list[np.ndarray]
    border: np.ndarray  # True where the lens border or housing outvotes the body.

    def mask(self, size: Size) -> np.ndarray:
        # fillPoly also paints the pixels that its edges pass through, so draw half a pixel further in.
        fine = [(rescale(p, self.size, size) - out / 2) * 16 for p, out in zip(self.polygons, self.outwards)]
        return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [p.round().astype(np.int32) for p in fine], (255,), 8, 4)

    @cached_property
    def blocked(self) -> np.ndarray:
        """The mask at working size."""
        return self.mask(self.size)

    @cached_property
    def body(self) -> np.ndarray:
        return cv2.morphologyEx(self.blocked * ~self.border, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))


def _attached(blocked: np.ndarray) -> np.ndarray:
    """The vehicle reaches in from the picture's edge. What floats in the picture is on the road or the glass."""
    height, width = blocked.shape
    least = SMALLEST_SHARE * blocked.size
    _, labels, stats, _ = cv2.connectedComponentsWithStats(blocked.view(np.uint8))
    left, top, across, down, area = stats.T
    keep = (area > least) & ((left == 0) | (top == 0) | (left + across == width) | (top + down == height))
    keep[0] = False
    free = (~keep).view(np.uint8)[labels]
    # The default algorithm for four neighbours crashes OpenCV 4.5.5.
    _, labels, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(free, 4, cv2.CV_32S, cv2.CCL_WU)
    # The scene is the large open part. Small ones are reflections in the body.
    filled = stats[:, 4] < max(least, 0.08 * stats[1:, 4].max(initial=0))
    filled[0] = True
    return filled.view(np.uint8)[labels]


def _cheapest_path(costs: np.ndarray) -> np.ndarray:
    """Pick one offset for each point, by dynamic programming."""
    slope = BEND_COST * OFFSETS_PX
    totals = costs.copy()
    for before, total in zip(totals, totals[1:]):
        rising = np.minimum.accumulate(before - slope) + slope
        total += np.minimum(rising, np.minimum.accumulate((before + slope)[::-1])[::-1] - slope)
    bends, picks = np.abs(slope[:, None] - slope), [totals[-1].argmin()]
    for total in totals[-2::-1]:
        picks.append((total + bends[picks[-1]]).argmin())
    return OFFSETS_PX[picks[::-1]]


def _smoothed(values: np.ndarray, reach: int) -> np.ndarray:
    wrapped = np.concatenate([values[-reach:], values, values[:reach]], dtype=np.float32)
    return cv2.GaussianBlur(wrapped, (1, 2 * reach + 1), 0)[reach:-reach]


def _snap(
    contour: np.ndarray, odds: np.ndarray, edges: np.ndarray | None, trust: float
) -> tuple[np.ndarray, np.ndarray]:
    on_rim = (contour == -MARGIN_PX) | (contour == np.array(odds.shape[::-1]) - 1 + MARGIN_PX)
    free = ~on_rim.any(1)
    kept = (np.arange(len(contour)) % SPACING_PX == 0) | on_rim.all(1) | (free != np.roll(free, 1))
    kept |= free != np.roll(free, -1)
    points = np.where(free[:, None], _smoothed(contour, 3), contour)[kept]
    wide = _smoothed(contour, 10)
    along = (np.roll(wide, -2, 0) - np.roll(wide, 2, 0))[kept]
    outwards = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1e-6)[:, None]
    free = free[kept]
    if free.sum() > 2:
        x, y = (points[free, None] + OFFSETS_PX[:, None] * outwards[free, None]).astype(np.float32).transpose(2, 0, 1)
        votes = cv2.remap(odds, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        costs = -VOTE_COST / 2 * (np.cumsum(votes, 1) - votes / 2) + 0.002 * np.abs(OFFSETS_PX)
        if edges is not None:
            nx, ny = outwards[free].T[..., None]
            found = cv2.remap(edges, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            across = np.maximum(found[..., 0] * (nx * nx - ny * ny) + found[..., 1] * 2 * nx * ny, 0)
            # Every clear edge earns about the same, so between two of them the network decides.
            costs -= trust * (EDGE_REWARD * np.clip((across - FAINT_EDGE) / (CLEAR_EDGE - FAINT_EDGE), 0, 1) + across)
        offsets = cv2.blur(_cheapest_path(costs.astype(np.float32))[:, None], (1, 3))
        points[free] += (offsets + EDGE_PX) * outwards[free]
    return points, outwards


def trace(chances: np.ndarray, size: Size, edges: np.ndarray | None = None, trust: float = 1.0) -> Outline:
    """Outline what the network calls body or border. The edges move it by a few pixels, and add no new part."""
    scene, body, border = cv2.split(chances)
    coarse, least = np.log((body + border + 0.02) / (scene + 0.02)), 0 if edges is None else DOUBTFUL_ODDS
    cleaned = np.where(_attached(coarse > least), 1, -1).astype(np.float32) * np.abs(coarse - least)
    odds, blocked = cv2.resize(coarse, size), (cv2.resize(cleaned, size) > 0).view(np.uint8)
    if edges is not None and blocked[-1].mean() > 0.1:
        blocked[-2:] = 1  # Lets the outline follow a bonnet's edge on, where the network has lost it.
    blocked = cv2.copyMakeBorder(blocked, *[MARGIN_PX] * 4, cv2.BORDER_REPLICATE)
    contours = cv2.findContours(blocked, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    snapped = [_snap(contour[:, 0] - MARGIN_PX, odds, edges, trust) for contour in contours if len(contour) > 20]
    return Outline(size, [s[0] for s in snapped], [s[1] for s in snapped], cv2.resize(border - body, size) > 0)
