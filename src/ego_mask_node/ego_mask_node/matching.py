"""Finds the turn of the camera that lays the reference's edges on the present ones."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from ego_mask_node.reference import Reference
from sightline_core.camera import Camera, OPTICAL_TO_BODY, rotation
from sightline_core.schedule import Schedule

REACH_PX = 36  # Of the search, at working size.
COARSE_STEP_PX, COARSE_POINTS = 2.5, 120
FULL_SCORE = 0.9  # With a fit this good nearby, there is no better one further off.
DISTANCE_COST = 0.002  # For each pixel: along a straight outline, the smallest move that fits is taken.
TELLING_PX, FEWEST_TELLING = 1.0, 25  # A move is believed on the points that it carries across their own edge.
SEARCH_EVERY_S = 1.0  # In between, a turn stands for as long as it is still the best one around.
STANDING_STEP_PX, STANDING_GAIN, STANDING_LOSS = 0.5, 0.01, 0.9
NEIGHBOURS = np.array(list(product((0, -1, 1), repeat=3)), float)


@dataclass(frozen=True)
class Match:
    score: float  # 1 when the edges are as clear as they were in the reference, 0 by chance.
    turn_deg: np.ndarray  # Yaw, pitch, roll.
    shift_px: float  # Root mean square over the reference's points, at working size.
    distinct: bool  # The edges clearly fit here better than where they were.


class Matcher:
    """With no calibration, yaw and pitch stand for a plain shift of the picture."""

    def __init__(self, reference: Reference, camera: Camera | None) -> None:
        self.camera, self._size = camera, reference.size
        self._at, vectors, weights = np.hsplit(reference.points, (2, 4))
        self._pulls = (vectors * weights).astype(np.float32)
        self._worth = (self._pulls * vectors).sum(1)
        angles = np.arctan2(vectors[:, 1], vectors[:, 0]) / 2
        self._normals = np.column_stack([np.cos(angles), np.sin(angles)])
        self._lens = camera.resized(reference.size) if camera else None
        self._rays = self._lens.rays(self._at) @ OPTICAL_TO_BODY.T if self._lens else self._at
        self._slopes = np.stack([(self._moved(step) - self._moved(-step)) / 2 for step in np.eye(3)], 2)
        self._spread = np.einsum('nij,nik->jk', self._slopes, self._slopes) / len(self._at)
        # Steps that each move the edges across themselves by a pixel. Yaw and roll look much alike otherwise.
        across = np.einsum('ni,nij->nj', self._normals, self._slopes)
        values, axes = np.linalg.eigh(across.T @ across / len(across) + 0.02 * self._spread)
        self._steps = (axes / np.sqrt(values)).T
        grid = np.stack(np.meshgrid(*[np.arange(-15, 16)] * 3), -1).reshape(-1, 3) * COARSE_STEP_PX @ self._steps
        self._grid = grid[(self._distance(grid) < REACH_PX) & (np.abs(grid[:, 2]) < 6)]
        self._few = slice(None, None, max(len(self._at) // COARSE_POINTS, 1))
        self._grid_at = self._candidates(self._at, self._grid, self._few)
        self._search, self._found = Schedule(SEARCH_EVERY_S), (0.0, np.zeros(3))

    def _moved(self, turn_deg: np.ndarray) -> np.ndarray:
        if self._lens:
            return self._lens.project(self._rays @ rotation(*turn_deg) @ OPTICAL_TO_BODY)
        centre, roll = np.divide(self._size, 2), np.radians(turn_deg[2])
        turned = (self._at - centre) @ [[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]]
        return turned + centre + np.radians(turn_deg[:2]) * (1, -1) * 0.7 * self._size[0]

    def _distance(self, turns: np.ndarray) -> np.ndarray:
        return np.sqrt(((turns @ self._spread) * turns).sum(-1))

    def _candidates(self, start: np.ndarray, turns: np.ndarray, which: slice = slice(None)) -> np.ndarray:
        moves = (turns @ self._slopes[which].reshape(-1, 3).T).reshape(len(turns), -1, 2)
        return (start[which] + moves).astype(np.float32)

    def _scores(
        self,
        field: np.ndarray,
        places: np.ndarray,
        which: slice | np.ndarray = slice(None),
        interpolation: int = cv2.INTER_CUBIC,
    ) -> np.ndarray:
        found = cv2.remap(field, places[..., 0], places[..., 1], interpolation)
        # `@` would wake OpenBLAS's threads, which then spin on every core.
        return np.einsum('ij,j', found.reshape(len(places), -1), self._pulls[which].ravel()) / self._worth[which].sum()

    def _around(self, field: np.ndarray, turn: np.ndarray, step_px: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the scores of this turn and of its neighbours, and those turns."""
        moves = NEIGHBOURS * step_px @ self._steps
        scores = self._scores(field, self._candidates(self._moved(turn), moves))
        return scores - DISTANCE_COST * self._distance(turn + moves), turn + moves

    def _climb(self, field: np.ndarray, turn: np.ndarray) -> tuple[float, np.ndarray]:
        for step_px in (1.2, 0.8, 0.5, 0.3, 0.15):
            scores, turns = self._around(field, turn, step_px)
            turn = turns[scores.argmax()]
        return float(scores.max()), turn

    def _best(self, field: np.ndarray, time_s: float) -> tuple[float, np.ndarray]:
        score, turn = self._found
        if not self._search.due(time_s):
            scores = self._around(field, turn, STANDING_STEP_PX)[0]
            if scores[0] > max(scores.max() - STANDING_GAIN, STANDING_LOSS * score):
                return float(scores[0]), turn
        score, turn = self._climb(field, np.zeros(3))
        if score < FULL_SCORE:
            # Linear interpolation favours whole pixels, so it serves only the coarse search.
            coarse = self._scores(field, self._grid_at, self._few, cv2.INTER_LINEAR)
            coarse = coarse - DISTANCE_COST * self._distance(self._grid)
            if (start := self._grid[coarse.argmax()]).any():
                score, turn = max((score, turn), self._climb(field, start), key=lambda pair: pair[0])
        self._found = score, turn
        return self._found

    def match(self, field: np.ndarray, time_s: float) -> Match:
        score, turn = self._best(field, time_s)
        moved = self._moved(turn)
        telling = np.abs(((moved - self._at) * self._normals).sum(1)) > TELLING_PX
        distinct = False
        if telling.sum() >= FEWEST_TELLING:
            there, here = self._scores(field, np.stack([moved, self._at]).astype(np.float32)[:, telling], telling)
            # The clearer the edges, the smaller the gain that counts.
            distinct = bool(there > 0.3 and here < min(0.3 + 0.72 * there, 0.9) * there)
        return Match(score, turn, float(np.sqrt(((moved - self._at) ** 2).sum(1).mean())), distinct)
