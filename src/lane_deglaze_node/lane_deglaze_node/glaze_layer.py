"""The layer of light on the windshield, estimated over time."""

from __future__ import annotations

from collections import deque

import cv2
import numpy as np

from sightline_core.frame import Frame
from sightline_core.network import Network
from sightline_core.schedule import Schedule

LOOK_HZ = 5.0
FEWEST_LOOKS, MOST_LOOKS = 3, 9
FAINTEST_LEVEL = 4.0  # Grey levels: where a patch ends.
LEAST_PEAK_LEVEL = 22.0  # A patch that never stays this bright is left alone.
# At night the own headlights lay a steady pool on the road. Only what is brighter than that can be glaze.
NIGHT_LEVEL, HEADLIGHTS_LEVEL = 25, 125.0


class GlazeLayer:
    """A network guesses the added light in single frames. Only what stays in place over those guesses is glaze."""

    def __init__(self, network: Network) -> None:
        self._network, self._schedule = network, Schedule(1 / LOOK_HZ)
        self._looks: deque[np.ndarray] = deque(maxlen=MOST_LOOKS)
        self.light: np.ndarray | None = None  # BGR levels on a coarse grid; None for a clear windshield.

    @property
    def known(self) -> bool:
        return len(self._looks) >= FEWEST_LOOKS

    def forget(self) -> None:
        self._looks.clear()
        self._schedule.restart()
        self.light = None

    def update(self, frame: Frame, picture: np.ndarray) -> None:
        if not self._schedule.due(frame.time_s):
            return
        small = cv2.resize(picture, self._network.size, interpolation=cv2.INTER_LINEAR)
        self._looks.append(self._network(image=small)['light'])
        night = np.median(small[: len(small) // 2 : 4, ::4, 1]) < NIGHT_LEVEL
        self.light = self._steady_light(HEADLIGHTS_LEVEL if night else LEAST_PEAK_LEVEL) if self.known else None

    def _steady_light(self, least_peak: float) -> np.ndarray | None:
        looks = np.array(self._looks)
        levels = np.sort(looks.mean(3), 0)
        steady, typical = levels[len(looks) // 5], levels[len(looks) // 2]
        if steady.max() < least_peak:
            return None
        _, patches = cv2.connectedComponents((typical > FAINTEST_LEVEL).view(np.uint8))
        glazed = np.isin(patches, patches[steady >= least_peak])
        weights = np.arange(1.0, len(looks) + 1)
        light = np.einsum('i,i...', weights / weights.sum(), looks)
        # Glaze that has gone must not leave a dark patch behind.
        light = np.minimum(light, 1.3 * looks[-2:].max(0) + FAINTEST_LEVEL)
        return cv2.convertScaleAbs(light * glazed[..., None])
