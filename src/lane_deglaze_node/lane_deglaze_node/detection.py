"""From the network's rows to smooth lines. Coordinates here are shares of the picture's width and height."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

POSITIONS = (-2, -1, 1, 2)
FEWEST_ROWS = 0.06  # Share of the rows that a line must span.
LONGEST_GAP_ROWS = 4
STRAY = 0.015  # A row this far from its line is an outlier.
SAME_LINE = 0.025
MOST_POINTS = 24
RIDGE = 1e-9 * np.eye(4)


@dataclass(frozen=True, eq=False)
class Sighting:
    position: int
    confidence: float
    points: np.ndarray  # From far to near.

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Return x, y, and the share of a step along a row that goes across the line."""
        x, y = self.points.T.copy()
        return x, y, float(1 / np.hypot(1, (x[-1] - x[0]) / (y[-1] - y[0])))

    def distance(self, other: Sighting) -> float:
        """Return the mean distance across the lines on the rows that both span, or 1 if there are hardly any."""
        (x, y, across), (other_x, other_y, _) = self._axes, other._axes
        both = slice(y.searchsorted(other_y[0]), y.searchsorted(other_y[-1], 'right'))
        apart = np.interp(y[both], other_y, other_x) - x[both]
        return cv2.norm(apart, cv2.NORM_L1) * across / len(apart) if len(apart) > 1 else 1.0


def longest_run(rows: np.ndarray, gap: int) -> np.ndarray:
    cuts = (rows[1:] - rows[:-1] > gap).nonzero()[0]
    return max(np.split(rows, cuts + 1), key=len) if len(cuts) else rows


def _fit(position: int, columns: np.ndarray, presence: np.ndarray) -> Sighting | None:
    count = len(presence)
    rows = longest_run((presence > 0.5).nonzero()[0], LONGEST_GAP_ROWS)
    if len(rows) < max(FEWEST_ROWS * count, 3):
        return None
    y, x, sure = (rows + 0.5) / count, columns[rows].astype(float), presence[rows].astype(float)
    steps = min(len(rows), MOST_POINTS - 1)
    along = np.arange(steps + 1) * ((y[-1] - y[0] + 0.8 / count) / steps) + (y[0] - 0.3 / count)
    # A bend on flat ground is a hyperbola in the picture, about a horizon a little above the line's far end.
    terms = 2 + (len(rows) > 0.12 * count) + (len(rows) > 0.25 * count)
    below = np.concatenate([y, along]) - y[0]
    curves = np.array([below**0, below, 0.04 / (below + 0.04), below * below][:terms])
    basis, weights = curves[:, : len(y)], sure
    for _ in range(3):
        weighted = basis * weights
        fit = cv2.solve(weighted @ basis.T + RIDGE[:terms, :terms], weighted @ x[:, None])[1][:, 0]
        strayed = np.square(np.square((fit @ basis - x) / STRAY))
        weights = sure / (1 + strayed) + 1e-6
        if strayed.max() < 0.01:  # No outlier, so another round would give the same line.
            break
    points = np.array([fit @ curves[:, len(y) :], np.minimum(along, 1)]).T
    points = points[np.abs(points[:, 0] - 0.5) <= 0.5]
    return Sighting(position, float(weights.sum()) / len(y), points) if len(points) > 1 else None


def sightings(columns: np.ndarray, presence: np.ndarray, min_confidence: float) -> list[Sighting]:
    """While the vehicle crosses a line, two slots can claim it. The surer one keeps it."""
    found = [line for line in map(_fit, POSITIONS, columns, presence) if line and line.confidence >= min_confidence]
    kept: list[Sighting] = []
    for line in sorted(found, key=lambda line: -line.confidence * len(line.points)):
        if all(line.distance(other) > SAME_LINE for other in kept):
            kept.append(line)
    return kept


def under(points: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """Return the picture's values at these points."""
    height, width = picture.shape[:2]
    x, y = np.minimum(points * (width, height), (width - 1, height - 1)).astype(int).T
    return picture[y, x]


def off_body(points: np.ndarray, ego_mask: np.ndarray) -> np.ndarray:
    """Return the longest stretch of a line that lies in the scene, ending where the body begins."""
    if not under(points, ego_mask).any():
        return points
    steps = np.arange(0, len(points) - 0.99, 0.25)
    fine = np.column_stack([np.interp(steps, np.arange(len(points)), axis) for axis in points.T])
    run = longest_run(np.flatnonzero(under(fine, ego_mask) == 0), 1)[:-1]
    return fine[np.union1d(run[::4], run[-1:])]
