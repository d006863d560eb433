"""The single-frame ego body network."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from torch import nn, Tensor

from training.data import bodies, damage, surroundings, warps
from training.data.glaze import add_glaze
from training.data.samples import BODY, BORDER, draw, having, IGNORE, Labelled, load_small, SCENE, Source
from training.evaluation import ego as evaluation
from training.losses import map_loss
from training.recipe import Batch, Example, Setup
from training.recipes.taught import TaughtRecipe

ONE_MASK_SOURCES = ('culane', 'tusimple')  # One vehicle each, and the refinement is measured on them.


def _is_fisheye(source: Source) -> bool:
    return any((load_small(sample).maps['ego'] == BORDER).mean() > 0.02 for sample in source.samples[:10])


class Ego(TaughtRecipe):
    """Scene, body and lens border, from real frames and from bodies composited on them."""

    role = 'ego'
    channels = 3
    size = (320, 224)
    steps = 4200
    learning_rate = 1.5e-3
    outputs = ('logits',)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.sources = having(
            [source for source in setup.train if source.name not in ONE_MASK_SOURCES], 'ego', 'classes'
        )
        self.masked = having(self.sources, 'ego')
        self.fisheyes = [source for source in self.masked if _is_fisheye(source)] or self.masked

    def _real(self, frame: Labelled, rng: np.random.Generator, roll_deg: float) -> Labelled:
        span = rng.uniform(0.7, 1.04, 2) if rng.random() < 0.6 else np.ones(2)
        centre = 0.5 + rng.uniform(-0.5, 0.5) * (1 - span[0]), 0.5 + (0.5 - rng.random() ** 3) * (1 - span[1])
        turn, flip = rng.normal(0, roll_deg), rng.random() < 0.5
        matrix = warps.view(frame.size, self.size, centre=centre, span=span, roll_deg=turn, flip=flip)
        return warps.warp(Labelled(frame.image, {'ego': frame.maps['ego']}), matrix, self.size)

    def _scene(self, rng: np.random.Generator, looking_down: bool = False) -> Labelled:
        """Cut out what lies above a frame's body. Tight cuts show vehicles ahead from close up."""
        frame = load_small(draw(self.sources, rng, 0.1))
        ego, middle = frame.maps.get('ego'), np.s_[:, frame.size[0] // 4 : -frame.size[0] // 4]
        if ego is None:  # A body has no class, so a row that has classes throughout lies above it.
            ego, rows = np.zeros(frame.size[::-1], np.uint8), (frame.maps['classes'][middle] != IGNORE).all(1)
        else:
            rows = (ego[middle] == SCENE).all(1)
        bottom = max(np.flatnonzero(rows).max(initial=0) / len(rows) - 0.02, 0.4)
        span = rng.uniform(0.35, 1.0), bottom * (rng.uniform(0.35, 0.8) if looking_down else rng.uniform(0.6, 1))
        centre = 0.5 + rng.uniform(-0.5, 0.5) * (1 - span[0]), bottom - span[1] / 2
        matrix = warps.view(frame.size, self.size, centre=centre, span=span, flip=rng.random() < 0.5)
        return warps.warp(Labelled(frame.image, {'ego': ego}), matrix, self.size)

    def _surround(self, rng: np.random.Generator) -> Labelled:
        frame = self._scene(rng, looking_down=rng.random() < 0.6)
        for ceiling, share in ((False, 0.35), (True, 0.2)):
            if rng.random() < share:
                frame = surroundings.add_plane(frame, load_small(draw(self.sources, rng, 0)).image, rng, ceiling)
        for _ in range(rng.integers(1, 4) * (rng.random() < 0.25)):
            frame = surroundings.add_floor_marks(frame, rng)
        frame = warps.fisheye(frame, rng.uniform(0.5, 1.1), fill=True)
        if rng.random() < 0.35:
            return bodies.transplant(frame, load_small(draw(self.fisheyes, rng, 1.0)), rng)
        if rng.random() < 0.9:
            frame = bodies.add_body(frame, rng, fisheye=True)
        if rng.random() < 0.18:
            frame = bodies.add_body(frame, rng, rng.random() < 0.5, int(rng.integers(1, 4)))
        return bodies.add_lens_border(frame, rng) if rng.random() < 0.7 else frame

    def _frame(self, rng: np.random.Generator) -> Labelled:
        kind = rng.random()
        if kind < 0.42:
            return self._real(load_small(draw(self.masked, rng, 0.3)), rng, 2.0)
        if kind < 0.51:
            return self._real(load_small(draw(self.fisheyes, rng, 1.0)), rng, 9.0)
        if kind < 0.76:
            return self._surround(rng)
        frame = self._scene(rng)
        if kind < 0.84:
            return bodies.add_body(frame, rng, False, int(rng.choice(4, p=[0.7, 0.1, 0.1, 0.1])))
        return bodies.transplant(frame, load_small(draw(self.masked, rng, 0.3)), rng) if kind < 0.9 else frame

    def example(self, rng: np.random.Generator) -> Example:
        frame = self._frame(rng)
        image, ego = frame.image, frame.maps['ego']
        if rng.random() < 0.15:
            image = add_glaze(image, rng)
        ego = np.where(np.isin(ego, (SCENE, BODY, BORDER)), ego, IGNORE).astype(np.uint8)
        return {'image': damage.everyday(image, rng), 'ego': ego}

    def label_loss(self, output: Tensor, batch: Batch) -> Tensor:
        return map_loss(output, batch['ego'])

    def teacher_loss(self, output: Tensor, taught: Tensor) -> Tensor:
        return 2 * super().teacher_loss(output, taught)

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        return (network(*inputs),)

    def evaluate(self, exported: Path) -> dict[str, float]:
        return evaluation.evaluate(exported, self.setup.val)
