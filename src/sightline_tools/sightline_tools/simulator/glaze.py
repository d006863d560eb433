"""Light on the windshield."""

from __future__ import annotations

import cv2
import numpy as np

from sightline_core.camera import Size


def glaze_layer(size: Size, rng: np.random.Generator) -> np.ndarray:
    """Return a dashboard's reflection over the road, with its vents, as BGR levels to add at full strength."""
    x, y = np.meshgrid(np.linspace(0, 1, size[0], dtype=np.float32), np.linspace(0, 1, size[1], dtype=np.float32))
    x, y = x - rng.uniform(0.38, 0.62), y - rng.uniform(0.6, 0.66)
    y = y + rng.normal(0, 0.1) * x - 0.3 * x * x
    sheet = np.exp(-((x / 0.36) ** 4) - (y / 0.11) ** 2) * (1 + 0.12 * np.sin(x * rng.uniform(40, 70)))
    spot = np.exp(-(((x - rng.choice([-0.17, 0.17])) / 0.1) ** 2) - (y / 0.075) ** 2)
    light = (95 * sheet + 170 * spot).astype(np.float32)
    return cv2.merge([0.9 * light, 0.97 * light, light])
