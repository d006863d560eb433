"""All that one frame gave, offline or live."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ego_mask_node import Alignment, EgoBody, overlay as ego_overlay
from failure_monitor_node import overlay as quality_overlay, Quality
from lane_deglaze_node import Lanes, overlay as lane_overlay
from sightline_core import drawing
from sightline_core.alerts import Alert, ERROR
from sightline_core.frame import Frame
from sightline_core.records import plain


@dataclass
class Outcome:
    camera: str
    index: int
    stamp_ns: int
    time_s: float  # Since the input's start.
    source: str | None = None
    frame: Frame | None = None  # None if it could not be used.
    alerts: list[Alert] = field(default_factory=list)
    ego: EgoBody | None = None
    alignment: Alignment | None = None
    quality: Quality | None = None
    lanes: Lanes | None = None

    @property
    def name(self) -> str:
        return self.source.rpartition('.')[0] if self.source else f'{self.index:06d}'

    def record(self) -> dict[str, Any]:
        """Return the frame's line of frames.jsonl."""
        results = {key: getattr(self, key) for key in ('ego', 'alignment', 'quality', 'lanes')}
        return {
            'frame': self.index,
            'stamp': self.stamp_ns / 1e9,
            'source': self.source,
            'alerts': [{'camera': self.camera, **plain(alert)} for alert in self.alerts],
            **{key: plain(result) for key, result in results.items() if result},
        }


class View:
    """The latest of each result for one camera, and its picture."""

    def __init__(self) -> None:
        self.ego: EgoBody | None = None
        self.alignment: Alignment | None = None
        self.quality: Quality | None = None
        self.standing: dict[str, Alert] = {}

    def update(self, outcome: Outcome) -> None:
        self.ego = outcome.ego or self.ego
        self.alignment = outcome.alignment or self.alignment
        self.quality = outcome.quality or self.quality
        for alert in outcome.alerts:
            self.standing.pop(alert.kind, None)
            if alert.active:
                self.standing[alert.kind] = alert

    def draw(self, outcome: Outcome) -> np.ndarray:
        frame, row = outcome.frame, 0
        picture = drawing.canvas(frame) if frame else np.zeros((360, 640, 3), np.uint8)
        if frame and outcome.lanes:
            picture = outcome.lanes.restored.applied_to(picture)
        ego_overlay.draw(picture, self.ego if frame else None, self.alignment)
        row += self.alignment is not None
        if self.quality:
            quality_overlay.draw_score(picture, self.quality, row)
            row += 1
        if frame and outcome.lanes:
            lane_overlay.draw(picture, outcome.lanes, frame.size, row)
            row += 1
        for offset, alert in enumerate(self.standing.values()):
            colour = drawing.RED if alert.level == ERROR else drawing.AMBER
            drawing.caption(picture, row + offset, 'ALERT ' + alert.kind.replace('_', ' '), colour)
        return picture
