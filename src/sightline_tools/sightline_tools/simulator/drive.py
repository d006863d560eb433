"""Renders a scenario, frame by frame, with the truth about each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from sightline_core.camera import OPTICAL_TO_BODY, rotation
from sightline_tools.simulator import landscape, props
from sightline_tools.simulator.body import Body
from sightline_tools.simulator.glaze import glaze_layer
from sightline_tools.simulator.scenario import Conditions, Scenario

SUBPIXEL_BITS = 3


@dataclass(frozen=True)
class Truth:
    """One frame, and what is really in it."""

    time_s: float
    image: np.ndarray
    unglazed: np.ndarray
    ego: np.ndarray  # 0 scene, 1 body, 2 lens border.
    classes: np.ndarray  # Cityscapes train ids; 255 off the scene.
    lines: dict[int, np.ndarray]  # By position: -1 and +1 bound the own lane. Pixels, from near to far.
    lateral_offset_m: float  # To the left of the own lane's middle.
    lane_width_m: float
    curvature: float


class Drive:
    """Any time can be rendered, in any order."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.rig, self.camera = scenario, scenario.rig, scenario.rig.camera
        world, car, glass = (np.random.default_rng([scenario.seed, part]) for part in range(3))
        self.land = landscape.Landscape(world)
        self.props = props.populate(self.land, world)
        if scenario.truck_ahead_m:
            self.props.append(props.vehicle(scenario.truck_ahead_m, 0.0, 1.0, True, world))
        self.body = Body(self.rig, car) if self.rig.body_share else None
        self._glaze = glaze_layer(self.rig.size, glass)
        width, height = self.rig.size
        pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), 2).reshape(-1, 2).astype(float)
        self._rays = self.camera.rays(pixels)
        radius = np.hypot(*(pixels - self.camera.centre).T).reshape(height, width)
        lens = np.clip((0.485 * width - radius) / 2 + 0.5, 0, 1) if self.rig.fisheye else np.ones_like(radius)
        self._border = lens < 0.5
        self._vignette = cv2.merge([(255 * lens * (1 - 0.45 * (radius / width) ** 2)).astype(np.uint8)] * 3)
        self._grain = glass.integers(0, 6, (height + 64, width + 64, 3), np.uint8)
        self._bump: tuple[float, float, float] | None = None

    def __len__(self) -> int:
        return round(self.scenario.duration_s * self.scenario.fps)

    def __iter__(self) -> Iterator[Truth]:
        return (self.render(index / self.scenario.fps) for index in range(len(self)))

    def _aim(self, bump: tuple[float, float, float]) -> None:
        self._bump, turn = bump, rotation(*bump)
        self._to_ground = self.rig.mount.optical_to_ground @ OPTICAL_TO_BODY.T @ turn @ OPTICAL_TO_BODY
        x, y, z = (self._rays @ self._to_ground.T).T.reshape(3, *self.rig.size[::-1]).astype(np.float32)
        self._is_ground = (z < 0).astype(np.uint8)
        self._range = float(self.rig.height_m) / np.maximum(-z, 0.003)
        self._ahead, self._left = x * self._range, y * self._range
        self._far = np.clip((self._range - 12) / 40, 0, 1)
        self._sky_x = np.arctan2(-y, x) * landscape.SKY_SIZE[0] / (2 * np.pi)
        self._sky_y = np.clip(1 - np.arcsin(np.clip(z, -1, 1)) * 2 / np.pi, 0, 1) * (landscape.SKY_SIZE[1] - 1)
        if self.body:
            self.body.look(self._rays, turn)

    def _project(self, points: np.ndarray, left_m: float, curvature: float) -> np.ndarray:
        """Turn points on the road, taken as straight and with x counted from the vehicle, into pixels."""
        points = points - (0, left_m, self.rig.height_m)
        points[:, 1] += curvature / 2 * points[:, 0] ** 2
        rays = points @ self._to_ground
        if not self.rig.fisheye:
            rays[:, 2] = np.maximum(rays[:, 2], 0.2)
        return self.camera.project(rays)

    def _backdrop(self, travelled_m: float, left_m: float, sight_m: float) -> tuple[np.ndarray, np.ndarray]:
        land = self.land
        across = self._left + left_m - land.curvature(travelled_m) / 2 * self._ahead**2
        beside = np.abs(across) > landscape.WIDTH_M / 2 - 1
        column = (np.where(beside, across % 4 + 14, across) + landscape.WIDTH_M / 2) / landscape.ACROSS_M
        row = (self._ahead + travelled_m % landscape.PERIOD_M) / landscape.ALONG_M
        near, far = (cv2.remap(t, column, row, 1, borderMode=cv2.BORDER_WRAP) for t in (land.ground, land.far_ground))
        turned = self._sky_x - land.heading(travelled_m) * landscape.SKY_SIZE[0] / (2 * np.pi)
        picture = cv2.remap(land.sky, turned, self._sky_y, 1, borderMode=cv2.BORDER_WRAP)
        cv2.copyTo(cv2.blendLinear(near, far, 1 - self._far, self._far), self._is_ground, picture)
        clear = np.exp(np.where(self._is_ground, self._range, 150) / -sight_m).astype(np.float32)
        picture = cv2.blendLinear(picture, cv2.add(np.zeros_like(picture), (*land.haze, 0)), clear, 1 - clear)
        above = np.where(land.hills, props.VEGETATION, props.SKY).astype(np.uint8)
        classes = cv2.remap(above, turned, self._sky_y, 0, borderMode=cv2.BORDER_WRAP)
        verge = ((across < land.edges_m[0]) | (across > land.edges_m[1])).view(np.uint8)
        return picture, cv2.copyTo(verge * props.TERRAIN, self._is_ground, classes)

    def _draw_props(
        self, picture: np.ndarray, classes: np.ndarray, travelled_m: float, left_m: float, sight_m: float
    ) -> None:
        behind_m = 60 if self.rig.fisheye else 8
        ahead = [(p.along_m - travelled_m * (1 - p.speed_share) + 60) % props.LOOP_M - 60 for p in self.props]
        for along_m, prop in sorted(zip(ahead, self.props), key=lambda pair: -np.hypot(pair[0], pair[1].left_m)):
            if not -behind_m < along_m < 220:
                continue
            points = np.concatenate(prop.polygons) + (along_m, prop.left_m, 0)
            pixels = self._project(points, left_m, self.land.curvature(travelled_m)).reshape(-1, props.CORNERS, 2)
            clear = np.exp(-np.hypot(along_m, prop.left_m) / sight_m) * min((220 - along_m) / 40, 1) ** 0.3
            colours = self.land.haze + clear * (np.array(prop.colours) - self.land.haze)
            wraps = np.ptp(pixels, axis=1).max(1) > self.rig.size[0] * (0.5 if self.rig.fisheye else 20)
            for polygon, colour in zip((pixels[~wraps] * 2**SUBPIXEL_BITS).astype(np.int32), colours[~wraps].tolist()):
                cv2.fillPoly(picture, [polygon], colour, cv2.LINE_AA, SUBPIXEL_BITS)
                cv2.fillPoly(classes, [polygon], (prop.class_id,), cv2.LINE_8, SUBPIXEL_BITS)

    def _expose(self, picture: np.ndarray, now: Conditions, time_s: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the picture as the sensor gives it: with the glaze, and without."""
        width, height = self.rig.size
        top, left = np.random.default_rng(round(time_s * 1000)).integers(0, 64, 2)
        warmth = 0.25 * (1 - now.light)
        picture = cv2.transform(picture, np.diag(now.light * np.array([1 - warmth, 1, 1 + warmth])))
        picture = cv2.multiply(picture, self._vignette, scale=1 / 255)
        clean = cv2.add(picture, self._grain[top : top + height, left : left + width])
        if not now.glaze:
            return clean, clean
        strength = now.glaze * (1 + 0.1 * np.sin(0.8 * time_s))
        return cv2.add(clean, cv2.convertScaleAbs(self._glaze, alpha=strength)), clean

    def render(self, time_s: float) -> Truth:
        now, land = self.scenario.schedule(time_s), self.land
        if now.bump_deg != self._bump:
            self._aim(now.bump_deg)
        travelled_m = float(self.scenario.speed_mps * time_s)
        left_m = float(now.lanes_left * land.lane_width_m + 0.3 * np.sin(travelled_m / 35))
        curvature, sight_m = land.curvature(travelled_m), 900 * (5 / 900) ** now.fog
        picture, classes = self._backdrop(travelled_m, left_m, sight_m)
        self._draw_props(picture, classes, travelled_m, left_m, sight_m)
        ego = np.zeros_like(classes)
        if self.body:
            self.body.draw(picture)
            ego[self.body.mask] = 1
        ego[self._border] = 2
        classes[ego > 0] = 255
        ahead_m, to_the_right = np.geomspace(1.0, 60, 60), int((land.lines_m < left_m).sum())
        lines = {}
        for index, line_m in enumerate(land.lines_m):
            position = to_the_right - index - (index >= to_the_right)
            points = np.column_stack([ahead_m, np.full(60, line_m), np.zeros(60)])
            lines[position] = self._project(points, left_m, curvature)
        offset_m = (left_m + land.lane_width_m / 2) % land.lane_width_m - land.lane_width_m / 2
        return Truth(
            time_s, *self._expose(picture, now, time_s), ego, classes, lines, offset_m, land.lane_width_m, curvature
        )
