"""What a report keeps of one camera's drive. Its size does not grow with the drive's length."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
import math

import cv2
import numpy as np

from sightline_core.alerts import Alert
from sightline_core.drawing import canvas
from sightline_core.frame import resize
from sightline_tools.offline.outcome import Outcome
from sightline_tools.vehicle import CameraSetup

MOST_SPANS, MOST_PICTURES = 400, 30
MOST_EVENTS_OF_A_KIND = 40
PICTURE_WIDTH_PX = 560
STATES = ('aligned', 'learning', 'unknown', 'misaligned')  # From best to worst.


def jpeg(picture: np.ndarray) -> bytes:
    scale = min(PICTURE_WIDTH_PX / picture.shape[1], 1)
    small = resize(picture, (round(picture.shape[1] * scale), max(round(picture.shape[0] * scale), 1)))
    return cv2.imencode('.jpg', small, [cv2.IMWRITE_JPEG_QUALITY, 72])[1].tobytes()


class Series:
    """The least, the mean and the most of a value in each span of time. Spans double as the drive goes on."""

    def __init__(self) -> None:
        self.span_s = 0.1
        self._spans: dict[int, tuple[float, float, float, int]] = {}

    def _merge(self, key: int, least: float, total: float, most: float, count: int) -> None:
        a, b, c, d = self._spans.get(key, (math.inf, 0.0, -math.inf, 0))
        self._spans[key] = min(a, least), b + total, max(c, most), d + count

    def add(self, time_s: float, value: float) -> None:
        if math.isnan(value):
            return
        while time_s / self.span_s >= MOST_SPANS:
            spans, self._spans, self.span_s = self._spans, {}, 2 * self.span_s
            for key, span in spans.items():
                self._merge(key // 2, *span)
        self._merge(int(max(time_s, 0) / self.span_s + 1e-6), value, value, value, 1)

    @property
    def rows(self) -> np.ndarray:
        """Return (time, least, mean, most) for each span that has values."""
        spans = sorted(self._spans.items())
        return np.array([(key * self.span_s, a, b / d, c) for key, (a, b, c, d) in spans]).reshape(-1, 4)

    @property
    def mean(self) -> float | None:
        count = sum(span[3] for span in self._spans.values())
        return sum(span[1] for span in self._spans.values()) / count if count else None


@dataclass
class Event:
    alert: Alert
    time_s: float
    index: int
    picture: bytes | None
    ended_s: float | None = None


class CameraSummary:
    def __init__(self, setup: CameraSetup) -> None:
        self.setup = setup
        self.frames = self.usable = 0
        self.end_s = 0.0
        names = ('miou', 'low', 'high', 'failure', 'glaze', 'lines', 'shift_px', 'state')
        self.series = {name: Series() for name in names}
        self.events: list[Event] = []
        self.raised: Counter[str] = Counter()
        self.pictures: dict[str, bytes] = {}
        self._open: dict[str, Event] = {}
        self._most_glaze = -1.0

    @property
    def was_aligned(self) -> bool:
        return STATES.index('aligned') in self.series['state'].rows[:, 1]

    @property
    def doubts(self) -> list[str]:
        """Return what there was no evidence for, and failures too short for an alert."""
        if not self.usable:
            return ['no usable frames']
        failed = self.series['failure'].mean
        found = {
            'alignment was never confirmed': 'ego' in self.setup.nodes and not self.was_aligned,
            'no segmentation was judged': 'quality' in self.setup.nodes and self.series['miou'].mean is None,
            'no lane line was found': 'lanes' in self.setup.nodes and not self.series['lines'].mean,
            f'{failed or 0:.0%} of the judged frames failed': (failed or 0) >= 0.05,
        }
        return [text for text, holds in found.items() if holds]

    @property
    def verdict(self) -> str:
        alerts = ', '.join(kind + f' ({count} times)' * (count > 1) for kind, count in self.raised.items())
        return '; '.join([f'alerts: {alerts}' if alerts else 'no alerts', *self.doubts])

    def add(self, outcome: Outcome, picture: np.ndarray | None = None) -> None:
        self.frames, self.usable = self.frames + 1, self.usable + (outcome.frame is not None)
        self.end_s = max(self.end_s, outcome.time_s)
        values: dict[str, float] = {}
        if quality := outcome.quality:
            values.update(miou=quality.miou, low=quality.low, high=quality.high, failure=float(quality.failure))
        if lanes := outcome.lanes:
            values.update(glaze=lanes.glaze, lines=len(lanes.lines))
        if alignment := outcome.alignment:
            values.update(shift_px=alignment.shift_px, state=STATES.index(alignment.state))
        for name, value in values.items():
            self.series[name].add(outcome.time_s, value)
        for alert in outcome.alerts:
            self._add_alert(alert, outcome, picture)
        if picture is not None and outcome.frame:
            self._keep_pictures(outcome, picture)

    def _add_alert(self, alert: Alert, outcome: Outcome, picture: np.ndarray | None) -> None:
        if not alert.active:
            if event := self._open.pop(alert.kind, None):
                event.ended_s = outcome.time_s
            return
        self.raised[alert.kind] += 1
        if self.raised[alert.kind] <= MOST_EVENTS_OF_A_KIND:
            shown = len(self.events) < MOST_PICTURES or self.raised[alert.kind] <= 3
            event = Event(
                alert, outcome.time_s, outcome.index, jpeg(picture) if shown and picture is not None else None
            )
            self.events.append(self._open.setdefault(alert.kind, event))

    def _keep_pictures(self, outcome: Outcome, picture: np.ndarray) -> None:
        if outcome.ego or 'overlay' not in self.pictures:
            self.pictures['overlay'] = jpeg(picture)
        lanes = outcome.lanes
        if outcome.frame and lanes and lanes.restored.changes_anything and lanes.glaze > self._most_glaze + 0.01:
            self._most_glaze, before = lanes.glaze, canvas(outcome.frame)
            self.pictures.update(before=jpeg(before), after=jpeg(lanes.restored.applied_to(before)))
