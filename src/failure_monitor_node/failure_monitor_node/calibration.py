"""Maps the network's score and interval onto measured mIoU."""

from __future__ import annotations

from dataclasses import dataclass
import math

import numpy as np

COVERAGE = 0.9
NARROWEST = 0.01
PRIOR_SPREAD = 0.05  # Pulls the slope to 1 while the frames are few, or all alike.


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0
    offset: float = 0.0
    widen: float = 1.0

    def apply(self, miou: float, low: float, high: float) -> tuple[float, float, float]:
        score = self.slope * miou + self.offset
        below, above = (self.widen * np.maximum(reach, NARROWEST) for reach in (miou - low, high - miou))
        score, low, high = np.clip([score, score - below, score + above], 0, 1).tolist()
        return score, low, high

    @classmethod
    def fit(cls, raw: np.ndarray, true: np.ndarray) -> Calibration:
        """Fit to rows of uncalibrated (miou, low, high). The interval is conformal on these frames."""
        miou, low, high = raw.T
        x, y = miou - miou.mean(), true - true.mean()
        slope = max((x @ y + PRIOR_SPREAD) / (x @ x + PRIOR_SPREAD), 0.2)
        offset = true.mean() - slope * miou.mean()
        error = true - (slope * miou + offset)
        needed = np.sort(np.abs(error) / np.maximum(np.where(error < 0, miou - low, high - miou), NARROWEST))
        widen = needed[min(math.ceil(COVERAGE * (len(true) + 1)), len(true)) - 1]
        return cls(float(slope), float(offset), float(widen) if math.isfinite(widen) else 1.0)
