"""Made-up windshield glaze, in many shapes."""

from __future__ import annotations

import cv2
import numpy as np

from training.data.damage import clouds

GRID = (128, 80)
X, Y = np.meshgrid(np.linspace(0, 1.6, GRID[0], dtype=np.float32), np.linspace(0, 1, GRID[1], dtype=np.float32))


def _patch(rng: np.random.Generator, reflected: np.ndarray) -> np.ndarray:
    angle = rng.normal(0, 0.2) if rng.random() < 0.5 else rng.uniform(0, np.pi)
    x, y = X - rng.uniform(0.15, 1.45), Y - rng.uniform(0.35, 0.95)
    u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    length = rng.uniform(0.08, 0.7)
    u, v = np.abs(u) / length, np.abs(v + rng.normal(0, 0.4) * u * u) / max(length * rng.uniform(0.06, 0.7), 0.02)
    radius = np.hypot(u, v) if rng.random() < 0.7 else np.maximum(u, v)
    if rng.random() < 0.3:
        radius = radius * (0.5 + np.abs(clouds(GRID, int(rng.integers(3, 9)), rng)))
    patch = np.exp(-(np.minimum(radius, 4) ** rng.choice([1.5, 2, 2, 2, 3, 4, 8])))
    texture = rng.random()
    if texture < 0.15:
        patch *= 1 + rng.uniform(0.1, 0.5) * np.sin((u if rng.random() < 0.5 else v) * rng.uniform(4, 20))
    elif texture < 0.35:
        grey = cv2.blur(cv2.resize(reflected[::-1, :, 1], GRID), (4, 4))
        patch *= np.minimum(grey / (grey.mean() + 1), 1.6)
    elif texture < 0.5:
        patch *= 0.5 + clouds(GRID, int(rng.integers(4, 14)), rng)
    return cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 0.7)


def add_glaze(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add one to four patches of light, some of which saturate."""
    count = int(rng.integers(1, 5))
    light = np.sum([_patch(rng, image) * rng.uniform(35, 300) / count**0.35 for _ in range(count)], 0)
    colours = np.clip(light[..., None] * (1 + rng.normal(0, 0.06, 3)), 0, 255).astype(np.uint8)
    layer = cv2.resize(colours, (image.shape[1], image.shape[0]))
    if rng.random() < 0.3:  # A camera's tone curve squeezes added light on what is bright already.
        layer = cv2.multiply(layer, 255 - image, scale=1 / 255)
    return cv2.add(image, layer)
