"""The vehicle's own body: a glossy ellipsoid that mirrors the scene."""

from __future__ import annotations

import cv2
import numpy as np

from sightline_core.camera import OPTICAL_TO_BODY
from sightline_tools.simulator.props import PAINTS
from sightline_tools.simulator.scenario import Rig


class Body:
    """It is fixed in the axes of the unbumped camera: x forward, y left, z up."""

    def __init__(self, rig: Rig, rng: np.random.Generator) -> None:
        self.camera = rig.camera
        self.paint = np.array(PAINTS[rng.integers(len(PAINTS))]) * rng.uniform(0.55, 0.95)
        self.gloss, self.crease_m = rng.uniform(0.2, 0.45), rng.uniform(0.2, 0.4)
        self.radii = np.array([rng.uniform(1.2, 1.6), rng.uniform(0.9, 1.3) + 2.0 * rig.fisheye, 0.35])
        self.centre = np.array([0.45, rng.normal(0, 0.08), -0.72])
        # Tip the body about the camera until its outline is as high in the picture as the rig asks.
        tips = np.radians(np.linspace(-80, 60, 1400))
        down_the_middle = np.column_stack([np.cos(tips), np.zeros_like(tips), np.sin(tips)])
        wanted = self.camera.rays(np.array([[self.camera.centre[0], rig.size[1] * (1 - rig.body_share)]]))[0]
        angle = -np.arctan2(wanted[1], wanted[2]) - tips[self._hit(down_the_middle)[0]].max()
        self.tip = cv2.Rodrigues(np.array([0, -angle, 0]))[0]

    def _hit(self, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        direction, start = rays / self.radii, -self.centre / self.radii
        a, b = (direction * direction).sum(1), direction @ start
        room = b * b - a * (start @ start - 1)
        return (room > 0) & (b < 0), rays * ((-b - np.sqrt(np.abs(room))) / a)[:, None]

    def look(self, rays: np.ndarray, turn: np.ndarray) -> None:
        """Work out what each pixel shows, given its optical ray and the camera's rotation on the mount."""
        shape = self.camera.size[::-1]
        to_body = self.tip.T @ turn @ OPTICAL_TO_BODY
        rays = rays @ to_body.T
        hit, points = self._hit(rays)
        self.mask = hit.reshape(shape)
        self.rows = slice(max(int(self.mask.any(1).argmax()) - 2, 0), None)
        normals = (points - self.centre) / self.radii**2
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        sideways = points[:, 1] - self.centre[1]
        off_crease = np.abs(sideways) - self.crease_m * (1.5 - 0.45 * points[:, 0])
        normals[:, 1] += 0.07 * np.sign(sideways) * np.tanh(off_crease * 70)
        facing = np.clip(-(rays * normals).sum(1), 0, 1)
        mirrored = (rays + 2 * (facing + 0.09)[:, None] * normals) @ to_body
        source = np.clip(np.nan_to_num(self.camera.project(mirrored)), 0, self.camera.size)
        nozzles = np.hypot(np.abs(sideways) - 0.2, (points[:, 0] - 0.85) * 0.6) < 0.016
        matt = nozzles | (np.abs(off_crease - 0.3) < 0.004)
        shade = np.where(matt, 0.2, 0.55 + 0.4 * normals[:, 2] + 0.5 * normals[:, 1])
        shine = np.where(matt, 0.0, self.gloss * (0.35 + (1 - facing) ** 4))
        self._source = source.astype(np.float32).reshape(*shape, 2)[self.rows]
        self._paint = np.clip(shade[:, None] * self.paint, 0, 255).astype(np.uint8).reshape(*shape, 3)[self.rows]
        self._shine = shine.astype(np.float32).reshape(shape)[self.rows]
        self._cover = cv2.GaussianBlur(self.mask.astype(np.float32), (0, 0), 0.7)[self.rows]

    def draw(self, picture: np.ndarray) -> None:
        mirrored = cv2.remap(picture, self._source[..., 0], self._source[..., 1], 1, borderMode=cv2.BORDER_REPLICATE)
        surface = cv2.blendLinear(self._paint, cv2.blur(mirrored, (3, 3)), 1 - self._shine, self._shine)
        picture[self.rows] = cv2.blendLinear(picture[self.rows], surface, 1 - self._cover, self._cover)
