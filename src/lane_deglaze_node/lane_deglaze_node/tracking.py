"""Stable ids for lines, and short gaps bridged."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from lane_deglaze_node.detection import Sighting

FARTHEST_MATCH = 0.05  # Of the picture, between a line and itself a frame later.
CONFIRMED_SIGHTINGS = 5  # In a row, before a line is bridged.
REMEMBERED_S = 1.0  # A line that comes back within this keeps its id.


@dataclass(frozen=True)
class LaneLine:
    id: int
    position: int  # -1 and +1 bound the own lane; -2 and +2 are the next ones out.
    confidence: float
    points: np.ndarray  # Pixels, from near to far.
    ground_points: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # Metres.


@dataclass
class _Track:
    id: int
    line: Sighting
    seen_s: float
    sightings: int = 1


class Tracker:
    """A line is reported as this frame shows it, so tracking adds no lag. Its id follows it through a lane change."""

    def __init__(self, bridge_s: float) -> None:
        self._bridge_s, self._ids = bridge_s, count(1)
        self._tracks: list[_Track] = []

    def forget(self) -> None:
        self._tracks = []

    def update(self, seen: list[Sighting], time_s: float) -> list[tuple[int, Sighting]]:
        """Return the lines with their ids, from left to right."""
        missed = [track for track in self._tracks if time_s - track.seen_s <= max(REMEMBERED_S, self._bridge_s)]
        pairs = [(line.distance(track.line), line, track) for line in seen for track in missed]
        new, current = list(seen), []
        for distance, line, track in sorted(pairs, key=lambda pair: pair[0]):
            if distance < FARTHEST_MATCH and line in new and track in missed:
                new.remove(line)
                missed.remove(track)
                current.append(_Track(track.id, line, time_s, track.sightings + 1))
        current += [_Track(next(self._ids), line, time_s) for line in new]
        lines = {track.line.position: (track.id, track.line) for track in current}
        for track in missed:
            left = 1 - (time_s - track.seen_s) / max(self._bridge_s, 1e-9)
            if left <= 0:
                track.sightings = 0
            elif track.sightings >= CONFIRMED_SIGHTINGS:
                faded = replace(track.line, confidence=track.line.confidence * left)
                lines.setdefault(track.line.position, (track.id, faded))
        self._tracks = current + missed
        return [lines[position] for position in sorted(lines)]
