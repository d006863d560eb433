"""Picking frames at a rate, by their stamps."""

from __future__ import annotations

import math

JITTER = 0.15  # Of a period: a frame this early is on time, so that a 10 Hz camera is taken whole at 10 Hz.


class Schedule:
    """Due at first, and then once a period on average."""

    def __init__(self, period_s: float) -> None:
        self.period_s = period_s
        self._next_s = -math.inf

    def left_s(self, time_s: float) -> float:
        return max(self._next_s - min(JITTER * self.period_s, 0.03) - time_s, 0.0)

    def due(self, time_s: float) -> bool:
        if self.left_s(time_s):
            return False
        on_time = time_s < self._next_s + self.period_s
        self._next_s = (self._next_s if on_time else time_s) + self.period_s
        return True

    def restart(self) -> None:
        self._next_s = -math.inf
