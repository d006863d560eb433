"""The road's layout, and the textures of the ground and the sky."""

from __future__ import annotations

import cv2
import numpy as np

PERIOD_M, WIDTH_M = 96.0, 40.0  # The ground's texture repeats after this far, along and across.
ALONG_M, ACROSS_M = 0.1, 0.03  # Size of one texel.
SKY_SIZE = (2048, 512)  # All the way round, and from the zenith to the horizon.


def noise(size: tuple[int, int], cells: tuple[int, int], octaves: int, rng: np.random.Generator) -> np.ndarray:
    """Return fractal noise around 0 that tiles in both directions."""
    width, height = size
    total = np.zeros((height, width), np.float32)
    for octave in range(octaves):
        columns, rows = (min(count << octave, limit) for count, limit in zip(cells, size))
        grid = np.pad(rng.standard_normal((rows, columns), np.float32), 2, 'wrap')
        left, top = round(2 * width / columns), round(2 * height / rows)
        layer = cv2.resize(grid, (width + 2 * left, height + 2 * top), interpolation=cv2.INTER_CUBIC)
        total += 0.6**octave * layer[top : top + height, left : left + width]
    return total


def _bytes(picture: np.ndarray) -> np.ndarray:
    return np.clip(picture, 0, 255).astype(np.uint8)


class Landscape:
    """Lateral positions are metres to the left of the middle of the starting lane."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.lane_width_m = float(rng.uniform(3.1, 3.8))
        self.lanes = range(-int(rng.integers(0, 3)), int(rng.integers(1, 3)) + 1)
        self.lines_m = (np.arange(self.lanes.start, self.lanes.stop + 1) - 0.5) * self.lane_width_m
        shoulder_m = rng.uniform(0.4, 1.8)
        self.edges_m = self.lines_m[0] - shoulder_m, self.lines_m[-1] + shoulder_m
        self._bend = rng.uniform(0.0005, 0.004), rng.uniform(90, 200), rng.uniform(0, 6.3)
        self.haze = np.array([232.0, 220, 208]) + rng.normal(0, 5, 3)
        self.ground = self._ground(rng)
        self.far_ground = cv2.blur(self.ground, (7, 31))
        self.sky, self.hills = self._sky(rng)

    def curvature(self, travelled_m: float) -> float:
        most, length_m, phase = self._bend
        return float(most * np.sin(travelled_m / length_m + phase))

    def heading(self, travelled_m: float) -> float:
        most, length_m, phase = self._bend
        return float(-most * length_m * np.cos(travelled_m / length_m + phase))

    def _ground(self, rng: np.random.Generator) -> np.ndarray:
        size = round(WIDTH_M / ACROSS_M), round(PERIOD_M / ALONG_M)
        across = (np.arange(size[0], dtype=np.float32) - size[0] / 2) * ACROSS_M
        along = np.arange(size[1], dtype=np.float32)[:, None] * ALONG_M
        patches, grain = noise(size, (12, 14), 4, rng), noise(size, (300, 400), 2, rng)
        tracks = np.cos(across / self.lane_width_m * 4 * np.pi)
        asphalt = rng.uniform(70, 135) * (1 + 0.035 * patches + 0.045 * grain + 0.04 * tracks)
        picture = asphalt[..., None] * (1 + rng.normal(0, 0.02, 3)).astype(np.float32)
        dash_m, wear = rng.choice([6.0, 8.0, 12.0]), np.clip(rng.uniform(0.7, 1.1) + 0.1 * grain, 0, 1)
        for index, line_m in enumerate(self.lines_m):
            columns = np.abs(across - line_m) < rng.uniform(0.06, 0.09)
            outer = index in (0, len(self.lines_m) - 1)
            cover = (wear[:, columns] * (outer | (along % dash_m < dash_m * 0.36)))[..., None]
            paint = (60, 190, 228) if index == len(self.lines_m) - 1 and rng.random() < 0.5 else (232, 234, 236)
            picture[:, columns] += cover * (paint - picture[:, columns])
        verge = (across + 0.06 * grain < self.edges_m[0]) | (across + 0.06 * grain > self.edges_m[1])
        grass = np.array([52, 112, 82]) + rng.random() ** 2 * np.array([45, 30, 75])
        picture[verge] = (1 + 0.1 * patches + 0.13 * grain)[verge][:, None] * grass
        for _ in range(25):
            crack = np.cumsum(rng.normal(0, 5, (12, 2)), 0) + rng.random(2) * size
            cv2.polylines(picture, [crack.astype(np.int32)], False, (0.72 * float(asphalt[0, 0]),) * 3)
        return _bytes(picture)

    def _sky(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        rise = np.linspace(90, 0, SKY_SIZE[1], dtype=np.float32)[:, None]
        blue = np.array([214, 140, 72]) + rng.random() ** 2 * np.array([-10, 50, 110])
        picture = (blue + np.exp(-rise / 11)[..., None] * (self.haze - blue)).astype(np.float32)
        billows = noise(SKY_SIZE, (18, 20), 5, rng)
        cover = np.clip((billows - rng.uniform(0, 1.1)) * 0.7, 0, 0.92) * np.clip(rise / 7, 0, 1)
        picture = picture + cover[..., None] * ((250 - 9 * np.clip(billows, 0, 4))[..., None] - picture)
        hills = np.zeros(SKY_SIZE[::-1], bool)
        for height_deg, nearness in ((rng.uniform(2, 5), 0.3), (1.8, 0.5), (0.7, 0.7)):
            ridge = height_deg * (1 + 0.3 * noise((SKY_SIZE[0], 1), (int(50 * nearness), 1), 6, rng))
            colour = self.haze + nearness * (np.array([80, 95, 60]) - self.haze)
            picture[rise < ridge] = colour * (1 + 0.015 * billows[rise < ridge][:, None])
            hills |= rise < ridge
        return _bytes(cv2.blur(picture, (2, 2))), hills
