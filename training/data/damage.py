"""Ways a picture goes bad. Each takes a BGR picture, a strength from 0 to 1 and a random generator."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from training.data.samples import pick

Damage = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]
LEVELS = np.linspace(0, 1, 256)[:, None]


def _size(image: np.ndarray) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def _curves(image: np.ndarray, levels: np.ndarray) -> np.ndarray:
    table = np.clip(np.broadcast_to(levels, (256, 3)) * 255 + 0.5, 0, 255).astype(np.uint8)
    return cv2.LUT(image, np.ascontiguousarray(table[None]))


def clouds(size: tuple[int, int], cells: int, rng: np.random.Generator) -> np.ndarray:
    """Return a smooth random field of about 0 to 1."""
    return cv2.resize(rng.random((cells, cells + 2), np.float32), size, interpolation=cv2.INTER_CUBIC)


def blend(image: np.ndarray, other: np.ndarray | tuple[float, ...], weight: np.ndarray) -> np.ndarray:
    """Mix in another picture, or a colour, by a weight for each pixel."""
    if isinstance(other, tuple):
        other = cv2.merge([np.full(image.shape[:2], np.clip(level, 0, 255), np.uint8) for level in other])
    weight = np.clip(weight, 0, 1).astype(np.float32)
    return cv2.blendLinear(image, other, 1 - weight, weight)


def recolour(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """Imitate another camera: gain, gamma, white balance, black level and saturation."""
    gain = np.exp(rng.normal(0, 0.22 * strength) + rng.normal(0, 0.07 * strength, 3))
    image = _curves(image, gain * LEVELS ** np.exp(rng.normal(0, 0.25 * strength)) + rng.normal(0, 0.03 * strength))
    saturation = 0.0 if rng.random() < 0.04 * strength else np.exp(rng.normal(0, 0.35 * strength))
    return cv2.transform(image, saturation * np.eye(3) + (1 - saturation) / 3)


def noise(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    grain = rng.integers(0, 256, image.shape, np.uint8)
    return cv2.addWeighted(image, 1, grain, 0.7 * strength, -0.7 * strength * 127.5)


def night(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    tint = np.exp(rng.normal(0, 0.15 * strength, 3))
    return noise(_curves(image, tint * (1 - 0.88 * strength) * LEVELS ** (1 + strength)), 0.06 * strength, rng)


def exposure(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    return _curves(image, LEVELS * 2.0 ** (strength * rng.choice([-4.0, 3.0])))


def blur(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), 0.3 + strength**1.5 * image.shape[0] / 45)


def compression(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    packed = cv2.imencode('.jpg', image, [cv2.IMWRITE_JPEG_QUALITY, round(2 + 45 * (1 - strength) ** 2)])[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))


def haze(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    nearness = np.abs(np.linspace(-0.6, 1, image.shape[0], dtype=np.float32))[:, None]
    depth = (1.15 - nearness) * (0.8 + 0.4 * clouds(_size(image), 3, rng))
    return blend(image, tuple(rng.uniform(150, 235) + rng.normal(0, 4, 3)), 1 - np.exp(-3.2 * strength * depth))


def rain(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    count = int(50 + 900 * strength)
    starts = rng.random((count, 2)) * _size(image)
    ends = starts + rng.uniform(0.03, 0.12, (count, 1)) * image.shape[0] * np.array([rng.normal(0, 0.3), 1])
    streaks = np.zeros(image.shape[:2], np.uint8)
    cv2.polylines(streaks, list(np.stack([starts, ends], 1).astype(np.int32)), False, (255,), 1)
    weight = cv2.blur(streaks, (2, 2)) * np.float32((0.3 + 0.5 * strength) / 255)
    return blend(haze(image, 0.35 * strength, rng), (215.0, 210.0, 205.0), weight)


def dirt(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    field = 0.7 * clouds(_size(image), int(rng.integers(3, 9)), rng) + 0.3 * clouds(_size(image), 20, rng)
    colour = tuple(rng.uniform(15, 110) * np.array([0.7, 0.9, 1.1]))
    return blend(image, colour, (field - 0.74 + 0.42 * strength) * rng.uniform(4, 12))


def snow(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    flakes = (clouds(_size(image), 70, rng) - 1.0 + 0.3 * strength) * 6
    return blend(_curves(image, LEVELS * (1 - 0.4 * strength) + 0.35 * strength), (245.0, 245.0, 245.0), flakes)


def motion_blur(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    reach = 1 + int(strength * image.shape[0] / 12)
    angle = rng.uniform(0, np.pi)
    x, y = reach * np.cos(angle), reach * np.sin(angle)
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(kernel, (round(reach - x), round(reach - y)), (round(reach + x), round(reach + y)), (1,))
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def pixelation(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    scale = 1 / (1 + strength * image.shape[0] / 24)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, _size(image), interpolation=cv2.INTER_NEAREST)


def droplets(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    (width, height), reach = _size(image), 0.25 * image.shape[0]
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    x, y = (axis + reach * (clouds((width, height), 12, rng) - 0.5) for axis in (x, y))
    bent = blur(cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), 0.5, rng)
    return blend(image, bent, (clouds((width, height), 9, rng) - 0.9 + 0.7 * strength) * 10)


def banding(image: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    phase = np.linspace(0, 2 * np.pi * rng.uniform(6, 30), image.shape[0])[:, None, None] + rng.uniform(0, 2, 3)
    return np.clip(image * (1 + 0.8 * strength * np.sin(phase)), 0, 255).astype(np.uint8)


TRAINED: tuple[Damage, ...] = (rain, haze, night, blur, noise, exposure, compression, dirt)
# No network trains on these, so they measure how the monitor does on damage it has not seen.
UNSEEN: tuple[Damage, ...] = (snow, motion_blur, pixelation, droplets, banding)


def everyday(
    image: np.ndarray, rng: np.random.Generator, damaged_share: float = 0.25, worst: float = 0.5
) -> np.ndarray:
    """Augment a training picture: another camera's colours, and sometimes mild damage."""
    image = recolour(image, rng.random(), rng)
    if rng.random() < damaged_share:
        image = pick(TRAINED, rng)(image, rng.uniform(0.05, worst), rng)
    return image
