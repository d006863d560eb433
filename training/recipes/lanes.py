"""The lane detector."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn, Tensor
from torch.nn import functional

from training.data import damage, warps
from training.data.glaze import add_glaze
from training.data.lane_labels import lines_from_mask, slot_columns, SLOTS
from training.data.samples import draw, having, Labelled, load_small, SCENE, Source
from training.evaluation import lanes as evaluation
from training.recipe import Batch, Example, Setup
from training.recipes.taught import divergence, TaughtRecipe

NO_LINE_LOGIT = 4.0
UNLABELLED_SHARE = 0.3  # Of the examples, when there is a teacher to label them.
PEAK_REACH = 5  # Columns on either side of a row's peak that count towards its position.


def with_lanes(source: Source) -> Source:
    """Keep the frames that have lanes, or a mask of paint that splits into them."""
    samples = []
    for sample in source.samples:
        if 'lanes' in sample.labels:
            samples.append(sample)
        elif 'lines' in sample.labels and (lanes := lines_from_mask(sample.labels['lines']())) is not None:
            labels = {name: read for name, read in sample.labels.items() if name == 'ego'}
            samples.append(replace(sample, labels={**labels, 'lanes': partial(list, lanes)}, coarse=True))
    return replace(source, samples=samples)


def peak_columns(chances: Tensor) -> Tensor:
    """Return each row's centre of mass around its peak, as a share of the width."""
    columns = torch.arange(chances.shape[-1], device=chances.device, dtype=torch.float32)
    near = chances * ((columns - chances.argmax(-1, keepdim=True).float()).abs() <= PEAK_REACH)
    return ((near * columns).sum(-1) / (near.sum(-1) + 1e-12) + 0.5) / chances.shape[-1]


class Lanes(TaughtRecipe):
    """For each of four lines and each row, a softmax over the columns and 'no line'."""

    role = 'lanes'
    channels = SLOTS
    size = (384, 224)
    steps = 3200
    outputs = ('columns', 'presence')

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.labelled = having([with_lanes(source) for source in setup.train], 'lanes')
        known = {sample.image for source in self.labelled for sample in source.samples}
        others = (source.where(lambda sample: sample.image not in known) for source in setup.train)
        self.unlabelled = [source for source in others if source.samples and self.teacher]
        self.sources = self.labelled + self.unlabelled

    def _viewpoint(self, frame: Labelled, rng: np.random.Generator) -> np.ndarray:
        """Another lens, aim and place in the lane. A shear about the horizon moves the camera sideways."""
        strength = rng.choice([0.25, 1.0], p=[0.35, 0.65])
        span = np.exp(strength * (rng.uniform(-0.35, 0.12) + rng.normal(0, 0.14, 2)))
        centre = 0.5 + strength * rng.normal(0, 0.05), 0.5 + strength * rng.normal(0.01, 0.08)
        roll_deg, flip = strength * rng.normal(0, 2.5), rng.random() < 0.5
        matrix = warps.view(frame.size, self.size, centre=centre, span=span, roll_deg=roll_deg, flip=flip)
        if frame.lanes and rng.random() < 0.4 * strength:
            shear, horizon = rng.normal(0, 0.55), min(lane[:, 1].min() for lane in frame.lanes)
            matrix = matrix @ np.array([[1, shear, -shear * horizon], [0, 1, 0], [0, 0, 1]])
        return matrix

    def example(self, rng: np.random.Generator) -> Example:
        unlabelled = bool(self.unlabelled) and rng.random() < UNLABELLED_SHARE
        sample = draw(self.unlabelled, rng, evenness=0.3) if unlabelled else draw(self.labelled, rng, evenness=0.6)
        frame = load_small(sample)
        if frame.lanes and rng.random() < 0.04:  # No road: only what lies above it.
            above = max(min(lane[:, 1].min() for lane in frame.lanes) / frame.size[1] - 0.03, 0.1)
            matrix = warps.view(frame.size, self.size, centre=(rng.uniform(0.3, 0.7), above / 2), span=(0.6, above))
        else:
            matrix = self._viewpoint(frame, rng)
        frame = warps.warp(frame, matrix, self.size, int(rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE])))
        rows = self.size[1] // 4
        columns = slot_columns(frame.lanes or [], self.size, rows)
        known = np.full(columns.shape, 0.0 if unlabelled else 0.5 if sample.coarse else 1.0, np.float32)
        if 'ego' in frame.maps:
            under = frame.maps['ego'][2::4][np.arange(rows), (np.maximum(columns, 0) * self.size[0]).astype(int)]
            columns[under != SCENE] = -1
        image = add_glaze(frame.image, rng) if rng.random() < 0.15 else frame.image
        return {'image': damage.everyday(image, rng, 0.2), 'columns': columns, 'weight': known}

    def _log_chances(self, logits: Tensor) -> Tensor:
        return functional.pad(logits.float(), (0, 1), value=NO_LINE_LOGIT).log_softmax(-1)

    def label_loss(self, output: Tensor, batch: Batch) -> Tensor:
        log_chances, width = self._log_chances(output), output.shape[-1]
        present = batch['columns'] >= 0
        offset = torch.arange(width, device=output.device) + 0.5 - batch['columns'][..., None] * width
        bell = (-(offset**2) / 1.3).softmax(-1)
        entropy = -torch.where(present, (bell * log_chances[..., :-1]).sum(-1), log_chances[..., -1])
        miss = (log_chances[..., :-1].softmax(-1) * offset.clamp(-8, 8)).sum(-1).abs()
        return 4 * ((entropy + 0.3 * miss * present) * batch['weight']).mean()

    def teacher_loss(self, output: Tensor, taught: Tensor) -> Tensor:
        return 4 * divergence(self._log_chances(output), self._log_chances(taught), -1).mean()

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        chances = self._log_chances(network(*inputs)).exp()
        return peak_columns(chances[..., :-1]), 1 - chances[..., -1]

    def evaluate(self, exported: Path) -> dict[str, float]:
        return evaluation.evaluate(exported, self.setup.val)
