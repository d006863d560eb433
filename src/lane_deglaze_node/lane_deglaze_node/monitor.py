"""The lane algorithm: deglaze, detect, track, and put the lines on the ground."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
import math

import cv2
import numpy as np

from lane_deglaze_node import ground
from lane_deglaze_node.detection import off_body, Sighting, sightings, under
from lane_deglaze_node.fill import Fill
from lane_deglaze_node.glaze_layer import GlazeLayer
from lane_deglaze_node.layers import Layers
from lane_deglaze_node.parameters import LaneParameters
from lane_deglaze_node.restored import Restored
from lane_deglaze_node.tracking import LaneLine, Tracker
from sightline_core.alerts import Hold, WARN
from sightline_core.algorithm import Algorithm
from sightline_core.frame import Frame, resize
from sightline_core.transforms import StaticTransforms

LONGEST_STEP_S = 0.5  # After a longer one the road has moved too far to follow.
CUT_LEVEL = 16  # Mean change of a thumbnail, in grey levels, that means another scene.
GLAZED_LEVEL = 50  # Added grey levels from which the road counts as glazed.
BORROWED_PENALTY = 0.5
ALERT_HOLD_S = 1.0


@dataclass(frozen=True)
class Lanes:
    """NaN marks what was not measured."""

    glaze: float
    lines: list[LaneLine]
    ground_frame_id: str = ''
    lateral_offset_m: float = math.nan
    lane_width_m: float = math.nan
    curvature_per_m: float = math.nan
    restored: Restored = field(default=Restored(np.zeros((1, 1, 3), np.uint8)), repr=False)


class LaneMonitor(Algorithm[Lanes]):
    """Set `ego_mask` and add to `transforms` when they are known. It works without them."""

    def __init__(self, parameters: LaneParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters = parameters or LaneParameters()
        self.network = self.open_network('lanes', parameters.weights, parameters)
        self._glaze = GlazeLayer(self.open_network('glaze', parameters.glaze_weights, parameters))
        self.ego_mask: np.ndarray | None = None
        self.transforms, self._mount = StaticTransforms(), parameters.mount
        self._layers, self._fill = Layers(), Fill(parameters.deglaze == 'fill_flow')
        self._tracker = Tracker(parameters.bridge_s)
        self._glazed, self._clear = Hold(ALERT_HOLD_S), Hold(ALERT_HOLD_S)
        self._vanishing: np.ndarray | None = None
        self._thumbnail: np.ndarray | None = None
        self._time_s, self._epoch = 0.0, 0

    def lose_sight(self) -> Lanes:
        self._glaze.forget()
        self._forget_road()
        self._vanishing = None
        return Lanes(math.nan, [])

    def _forget_road(self) -> None:
        self._layers.forget()
        self._fill.forget()
        self._tracker.forget()

    def process(self, frame: Frame) -> Lanes:
        picture, step_s = frame.resized(self.network.size), frame.time_s - self._time_s
        thumbnail = resize(picture, (48, 28))
        if frame.epoch != self._epoch or not 0 <= step_s <= 3 * LONGEST_STEP_S:
            self.lose_sight()
        elif step_s > LONGEST_STEP_S:
            self._forget_road()
        elif (
            self._thumbnail is not None
            and cv2.norm(thumbnail, self._thumbnail, cv2.NORM_L1) > CUT_LEVEL * thumbnail.size
        ):
            self._layers.forget()
            self._tracker.forget()
        self._time_s, self._epoch, self._thumbnail = frame.time_s, frame.epoch, thumbnail

        self._glaze.update(frame, picture)
        if self.parameters.deglaze == 'layers':
            restored = self._layers.restore(picture, self._glaze.light, self._vanishing, step_s)
        else:
            restored = Restored(picture) if self.parameters.deglaze == 'none' else self._fill.restore(picture)
        seen = self._detect(restored)
        self._follow_vanishing_point(seen)
        lines = []
        for line_id, line in self._tracker.update(seen, frame.time_s):
            points = line.points if self.ego_mask is None else off_body(line.points, self.ego_mask)
            if len(points) > 1:
                pixels = (points[::-1] * frame.size - 0.5).clip(0, np.subtract(frame.size, 1))
                lines.append(LaneLine(line_id, line.position, line.confidence, pixels))
        return self._on_ground(Lanes(self._glazed_share(frame.time_s), lines, restored=restored), frame)

    def _detect(self, restored: Restored) -> list[Sighting]:
        output = self.network(image=restored.for_detection())
        seen = sightings(output['columns'], output['presence'], self.parameters.min_confidence)
        if restored.borrowed is None:
            return seen
        shares = [float(under(line.points, restored.borrowed).mean()) / 255 for line in seen]
        return [replace(s, confidence=s.confidence * (1 - BORROWED_PENALTY * share)) for s, share in zip(seen, shares)]

    def _follow_vanishing_point(self, seen: list[Sighting]) -> None:
        own = [line.points for line in seen if abs(line.position) == 1]
        if len(own) < 2:
            return
        (start, way), (other_start, other_way) = ((p[-1], p[len(p) // 4] - p[-1]) for p in own)
        meet, reach = cv2.solve(np.array([way, -other_way]).T, (other_start - start)[:, None])
        point = start + reach[0, 0] * way
        if meet and 0 < point[0] < 1 and 0 < point[1] < 0.85:
            self._vanishing = point if self._vanishing is None else 0.8 * self._vanishing + 0.2 * point

    def _glazed_share(self, time_s: float) -> float:
        """Return the glazed share of the wedge of road below the vanishing point, and keep the alert."""
        light, share = self._glaze.light, 0.0
        if light is not None:
            rows, columns = light.shape[:2]
            x, y = (0.5, 0.5) if self._vanishing is None else self._vanishing
            below = (np.arange(rows)[:, None] + 0.5) / rows - y
            road = (below > 0) & (np.abs((np.arange(columns) + 0.5) / columns - x) < 0.05 + 2 * below)
            if self.ego_mask is not None:
                road &= cv2.resize(self.ego_mask, (columns, rows), interpolation=cv2.INTER_NEAREST) == 0
            share = float((light[..., 1][road] >= GLAZED_LEVEL).sum() / max(road.sum(), 1))
        threshold = self.parameters.glaze_threshold
        if self._glazed.update(share > threshold, time_s):
            self.alerts.raise_('glaze', f'glaze covers {share:.0%} of the road view', WARN)
        if self._clear.update(self._glaze.known and share <= 0.6 * threshold, time_s):
            self.alerts.clear('glaze', 'the road can be seen again')
        return share

    def _on_ground(self, lanes: Lanes, frame: Frame) -> Lanes:
        mount = self._mount or self.transforms.mount(frame.packet.frame_id, self.parameters.ground_frame)
        if not (frame.camera and mount):
            return lanes
        lines = [replace(s, ground_points=ground.to_ground(s.points, frame.camera, mount)) for s in lanes.lines]
        own = [line.ground_points for line in lines if abs(line.position) == 1]
        figures = ground.own_lane(own[0], own[1], mount) if len(own) == 2 else (math.nan,) * 3
        return Lanes(lanes.glaze, lines, self.parameters.ground_frame, *figures, restored=lanes.restored)
