"""A run boiled down to a line for each second, and the file that keeps it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
import json
from pathlib import Path
from typing import Any
import zlib

import cv2
import numpy as np

from sightline_core.errors import SightlineError
from sightline_core.files import read_json, write_atomically
from sightline_tools.offline.job import Job
from sightline_tools.offline.outcome import Outcome, View
from sightline_tools.report.summary import jpeg

FORMAT_VERSION = 1
MASK_STRIPS = 8
Second = dict[str, Any]


def _strips(mask: np.ndarray, axis: int) -> list[float]:
    profile = cv2.reduce(mask, axis, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel() / 255
    return [round(float(strip.mean()), 3) if len(strip) else 0.0 for strip in np.array_split(profile, MASK_STRIPS)]


def _values(outcome: Outcome) -> Iterator[tuple[str, float]]:
    if outcome.quality:
        yield 'miou', outcome.quality.miou
    if outcome.alignment:
        yield 'shift_px', outcome.alignment.shift_px
    if outcome.lanes and outcome.frame:
        yield 'glaze', outcome.lanes.glaze
        yield 'lines', len(outcome.lanes.lines)
        for line in (line for line in outcome.lanes.lines if abs(line.position) == 1):
            x, y = line.points.T / np.array(outcome.frame.size)[:, None]
            # Where the line's straight fit crosses a fixed row does not depend on how far the line is seen.
            side = 'left' if line.position < 0 else 'right'
            yield f'{side}_line_x', float(np.polyval(np.polyfit(y, x, 1), 0.75)) if np.ptp(y) else np.nan


class CameraDigest:
    def __init__(self, pictures: Path | None) -> None:
        self.seconds: list[Second] = []
        self.alerts: list[dict[str, Any]] = []
        self._pictures, self._view, self._now = pictures, View(), -1
        self._values: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, outcome: Outcome) -> None:
        if new := int(outcome.time_s) > self._now:
            self.close_second()
            self._now = int(outcome.time_s)
        self._view.update(outcome)
        self._values['frames'].append(1)
        for name, value in _values(outcome):
            self._values[name] += [] if np.isnan(value) else [value]
        self.alerts += [
            {'time_s': round(outcome.time_s, 1), 'kind': a.kind, 'active': a.active} for a in outcome.alerts
        ]
        if new and self._pictures:
            (self._pictures / f'{outcome.camera}-{self._now}s.jpg').write_bytes(jpeg(self._view.draw(outcome)))

    def close_second(self) -> None:
        if not self._values:
            return
        second: Second = {'second': self._now, 'frames': len(self._values.pop('frames'))}
        for name, values in sorted(self._values.items()):
            if len(values) > (second['frames'] / 2 if name.endswith('line_x') else 0):
                second[name] = round(float(np.mean(values) if name == 'lines' else np.median(values)), 3)
        if self._view.alignment:
            second['alignment'] = self._view.alignment.state
        if self._view.ego:
            second.update(mask_columns=_strips(self._view.ego.mask, 0), mask_rows=_strips(self._view.ego.mask, 1))
        self.seconds.append(second)
        self._values.clear()


def digest(job: Job, outcomes: Iterator[Outcome], pictures: Path | None = None) -> dict[str, Any]:
    cameras = {name: CameraDigest(pictures) for name in job.cameras}
    for outcome in outcomes:
        cameras[outcome.camera].add(outcome)
    for camera in cameras.values():
        camera.close_second()
    return {
        'version': FORMAT_VERSION,
        'weights': {role: f'{zlib.crc32(path.read_bytes()):08x}' for role, path in sorted(job.weights.items())},
        'cameras': {name: {'alerts': camera.alerts, 'seconds': camera.seconds} for name, camera in cameras.items()},
    }


def save(document: dict[str, Any], path: Path) -> None:
    """Write JSON with one alert, or one second, on each line."""

    def text(value: Any, depth: int) -> str:
        if depth == 4 or not value or not isinstance(value, (dict, list)):
            return json.dumps(value)
        keys = [f'{json.dumps(key)}: ' for key in value] if isinstance(value, dict) else ('' for _ in count())
        items = value.values() if isinstance(value, dict) else value
        lines = ',\n'.join(f'{"  " * (depth + 1)}{key}{text(item, depth + 1)}' for key, item in zip(keys, items))
        opening, closing = '{}' if isinstance(value, dict) else '[]'
        return f'{opening}\n{lines}\n{"  " * depth}{closing}'

    write_atomically(path, (text(document, 0) + '\n').encode())


def load(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise SightlineError(f'{path}: no such baseline; write it with --update')
    document = read_json(path, FORMAT_VERSION)
    try:
        for camera in document['cameras'].values():
            [(alert['time_s'] + 0, alert['kind'], alert['active']) for alert in camera['alerts']]
            [second['second'] + 0 for second in camera['seconds']]
    except (KeyError, TypeError, AttributeError) as error:
        raise SightlineError(f'{path}: not a baseline ({error} is missing or wrong)') from None
    return document
