"""A camera's mount, from the static transforms of a topic or a bag."""

from __future__ import annotations

from typing import Any

import numpy as np

from sightline_core.camera import Mount

LONGEST_CHAIN = 64


def _matrix(transform: Any) -> np.ndarray:
    t, q = transform.translation, transform.rotation
    cross = np.array([[0, -q.z, q.y], [q.z, 0, -q.x], [-q.y, q.x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (q.w * cross + cross @ cross) / max(q.x**2 + q.y**2 + q.z**2 + q.w**2, 1e-12)
    matrix[:3, 3] = t.x, t.y, t.z
    return matrix


class StaticTransforms:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, np.ndarray]] = {}

    def add(self, message: Any) -> None:
        """Take in a TFMessage."""
        for link in message.transforms:
            self._parents[link.child_frame_id.lstrip('/')] = link.header.frame_id.lstrip('/'), _matrix(link.transform)

    def _to_root(self, frame_id: str) -> tuple[str, np.ndarray]:
        frame_id, matrix = frame_id.lstrip('/'), np.eye(4)
        for _ in range(LONGEST_CHAIN):
            if frame_id not in self._parents:
                break
            frame_id, step = self._parents[frame_id]
            matrix = step @ matrix
        return frame_id, matrix

    def mount(self, optical_frame: str, ground_frame: str) -> Mount | None:
        if not self._parents:
            return None
        (root, camera), (ground_root, ground) = self._to_root(optical_frame), self._to_root(ground_frame)
        pose = np.linalg.inv(ground) @ camera
        return Mount(pose[:3, 3], pose[:3, :3]) if root == ground_root and pose[2, 3] > 0.05 else None
