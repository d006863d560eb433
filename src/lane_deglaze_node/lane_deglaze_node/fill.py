"""The paper's two methods: fill bright pixels from the five frames before, in place or shifted by one flow vector."""

from __future__ import annotations

from collections import deque

import cv2
import numpy as np

from lane_deglaze_node.restored import Restored

GLAZE_LEVEL, FRAMES = 200, 5


def _flow(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    corners = cv2.goodFeaturesToTrack(before, 60, 0.02, 8)
    if corners is None:
        return np.zeros(2)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, now, corners, corners.copy(), winSize=(15, 15), maxLevel=2)
    return np.median((moved - corners)[found[:, 0] == 1, 0], 0) if found.any() else np.zeros(2)


class Fill:
    def __init__(self, with_flow: bool) -> None:
        self._with_flow = with_flow
        self._history: deque[tuple[np.ndarray, np.ndarray, np.ndarray]] = deque(maxlen=FRAMES)

    def forget(self) -> None:
        self._history.clear()

    def restore(self, picture: np.ndarray) -> Restored:
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        travelled = np.zeros(2)
        if self._with_flow and self._history:
            travelled = self._history[0][2] + _flow(self._history[0][1], grey)
        glazed = cv2.inRange(grey, np.array(GLAZE_LEVEL + 1), np.array(255))
        result, wanting = picture.copy(), glazed.copy()
        for earlier, earlier_grey, then in self._history:
            if self._with_flow:
                shift, size = np.column_stack([np.eye(2), travelled - then]), picture.shape[1::-1]
                earlier = cv2.warpAffine(earlier, shift, size, borderValue=(255, 255, 255))
                earlier_grey = cv2.cvtColor(earlier, cv2.COLOR_BGR2GRAY)
            usable = wanting & cv2.inRange(earlier_grey, np.array(0), np.array(GLAZE_LEVEL))
            cv2.copyTo(earlier, usable, result)
            wanting ^= usable
        self._history.appendleft((picture.copy(), grey, travelled))
        return Restored(result, borrowed=glazed ^ wanting)
