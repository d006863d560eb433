"""Where the body's edges lay while the camera was known to be right, and the file that keeps it."""

from __future__ import annotations

from dataclasses import dataclass
import json
from pathlib import Path
import zlib

import cv2
import numpy as np

from ego_mask_node.body import polygons_of
from ego_mask_node.evidence import ridges
from ego_mask_node.outline import Outline
from sightline_core.camera import Size
from sightline_core.errors import SightlineError
from sightline_core.files import read_json, write_atomically

FORMAT_VERSION = 1
FEWEST_POINTS, MOST_POINTS = 60, 700
WEAKEST_EDGE = 0.1
INNER_WEIGHT = 0.35  # An edge inside the body may be a reflection, so it counts less than the outline.


@dataclass(frozen=True, eq=False)
class Reference:
    """In pixels of the working size."""

    size: Size
    points: np.ndarray  # A row for each: x, y, the edge's vector, its weight.
    body: list[np.ndarray]

    @classmethod
    def learn(cls, outline: Outline, edges: np.ndarray) -> Reference | None:
        """Pick the body's steadiest edges. None if there are too few."""
        body, field = outline.body, ridges(edges)
        strength = np.sqrt(np.maximum((field * edges).sum(2), 0) * np.hypot(*cv2.split(field)).clip(0, 1) ** 0.5)
        near, inner = cv2.dilate(body, np.ones((5, 5))) > 0, cv2.erode(body, np.ones((7, 7))) > 0
        # A lens border moves with the camera, so it and its surroundings are no evidence.
        near &= cv2.dilate(outline.blocked * outline.border, np.ones((17, 17))) == 0
        near[:4] = near[-4:] = near[:, :4] = near[:, -4:] = False
        crest = (strength >= cv2.dilate(strength, np.ones((3, 1)))) | (
            strength >= cv2.dilate(strength, np.ones((1, 3)))
        )
        y, x = np.nonzero(near & crest & (strength > WEAKEST_EDGE * (1 + inner)))
        if (~inner[y, x]).sum() < FEWEST_POINTS:
            return None
        weight = np.where(inner[y, x], INNER_WEIGHT, 1.0)
        best = np.sort(np.argsort(-strength[y, x] * weight)[:MOST_POINTS])
        return cls(outline.size, np.column_stack([x, y, field[y, x], weight])[best].round(3), polygons_of(body))

    def body_mask(self) -> np.ndarray:
        return cv2.fillPoly(np.zeros(self.size[::-1], np.uint8), [p.astype(np.int32) for p in self.body], (255,))

    def save(self, path: Path) -> None:
        content = {'size': list(self.size), 'points': self.points.tolist(), 'body': [p.tolist() for p in self.body]}
        write_atomically(path, json.dumps({'version': FORMAT_VERSION, 'crc32': _crc(content), **content}).encode())

    @classmethod
    def load(cls, path: Path) -> Reference:
        document = read_json(path, FORMAT_VERSION)
        content = {key: document.get(key) for key in ('size', 'points', 'body')}
        if document.get('crc32') != _crc(content):
            raise SightlineError(f'{path}: damaged (its checksum is wrong)')
        return cls(tuple(document['size']), np.array(document['points']), [np.array(p) for p in document['body']])


def _crc(content: object) -> int:
    return zlib.crc32(json.dumps(content).encode())
