"""From the network's rows to smooth lines. Coordinates here are shares of the picture's width and height."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

POSITIONS = (-2, -1, 1, 2)
FEWEST_ROWS = 0.06  # Share of the rows that a line must span.
LONGEST_GAP_ROWS = 4
STRAY = 0.015  # A row this far from its line is an outlier.
SAME_LINE = 0.025


@dataclass(frozen=True, eq=False)
class Sighting:
    position: int
    confidence: float
    points: np.ndarray  # From far to near.

    def distance(self, other: Sighting) -> float:
        """Return the mean distance across the lines on the rows that both span, or 1 if there are hardly any."""
        x, y = self.points.T
        apart = np.abs(np.interp(y, other.points[:, 1], other.points[:, 0], np.nan, np.nan) - x)
        apart = apart[~np.isnan(apart)]
        slope = (x[-1] - x[0]) / (y[-1] - y[0])
        return float(apart.mean() / np.hypot(1, slope)) if len(apart) > 1 else 1.0


def longest_run(rows: np.ndarray, gap: int) -> np.ndarray:
    return max(np.split(rows, np.flatnonzero(np.diff(rows) > gap) + 1), key=len)


def _fit(position: int, columns: np.ndarray, presence: np.ndarray) -> Sighting | None:
    count = len(presence)
    rows = longest_run(np.flatnonzero(presence > 0.5), LONGEST_GAP_ROWS)
    if len(rows) < max(FEWEST_ROWS * count, 3):
        return None
    y, x, weights = (rows + 0.5) / count, columns[rows], presence[rows]
    along = np.linspace(y[0] - 0.3 / count, y[-1] + 0.5 / count, min(len(rows) + 1, 24))
    # A bend on flat ground is a hyperbola in the picture, about a horizon a little above the line's far end.
    terms = 2 + (len(rows) > 0.12 * count) + (len(rows) > 0.25 * count)
    basis, drawn = (np.stack([v**0, v, 0.04 / (v + 0.04), v * v][:terms], 1) for v in (y - y[0], along - y[0]))
    for _ in range(3):
        weighted = basis.T * weights
        fit = cv2.solve(weighted @ basis + 1e-9 * np.eye(terms), (weighted @ x)[:, None])[1][:, 0]
        agreement = 1 / (1 + ((basis @ fit - x) / STRAY) ** 4)
        weights = presence[rows] * agreement + 1e-6
    points = np.column_stack([drawn @ fit, along])
    points = points[(points[:, 0] >= 0) & (points[:, 0] <= 1)].clip(0, 1)
    return Sighting(position, float(weights.mean()), points) if len(points) > 1 else None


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
