"""The built-in segmenter."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import nn, Tensor

from training.data import damage, warps
from training.data.samples import draw, having, IGNORE, load_small, Sample
from training.evaluation import segmenter as evaluation
from training.losses import classes_loss
from training.networks.mobile import MobileNet, resize
from training.recipe import Batch, Example, Recipe, Setup

CLASSES = 19
CROP = (288, 192)
RARE_SHARE = 0.45  # Of the examples, this many are cut around a rare class.


def classes_and_confidence(logits: Tensor, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Return a segmenter's outputs: class ids at `size` (width, height), and the winning softmax chance."""
    ids = resize(logits, size[::-1]).permute(0, 2, 3, 1).argmax(3).to(torch.uint8)
    return ids, 1 / (logits - logits.amax(1, keepdim=True)).exp().sum(1)


class Segmenter(Recipe):
    """The 19 Cityscapes classes. It leaves the held-out fifth of the frames to the monitor."""

    role = 'segmenter'
    size = (384, 256)
    steps = 10000
    outputs = ('classes', 'confidence')

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.sources = having([source.where(lambda sample: not sample.held_out) for source in setup.train], 'classes')
        self.showing: list[list[Sample]] = [[] for _ in range(CLASSES)]
        pixels = np.zeros(CLASSES)
        for sample in (sample for source in self.sources for sample in source.samples if not sample.coarse):
            shares = np.bincount((ids := sample.labels['classes']()[::2, ::2]).ravel(), minlength=256) / ids.size
            pixels += shares[:CLASSES]
            for index in np.flatnonzero(shares[:CLASSES] > 0.002):
                self.showing[index].append(sample)
        self.rarity = np.array([bool(shown) / max(count, 1e-6) ** 0.5 for shown, count in zip(self.showing, pixels)])

    def network(self) -> nn.Module:
        return MobileNet(CLASSES, self.setup.pretrained)

    def _draw(self, rng: np.random.Generator) -> tuple[Sample, int | None]:
        if self.rarity.any() and rng.random() < RARE_SHARE:
            rare = int(rng.choice(CLASSES, p=self.rarity / self.rarity.sum()))
            return self.showing[rare][rng.integers(len(self.showing[rare]))], rare
        return draw(self.sources, rng, evenness=0.25), None

    def example(self, rng: np.random.Generator) -> Example:
        sample, rare = self._draw(rng)
        frame = load_small(sample)
        span = np.minimum(0.72 * np.exp(rng.uniform(-0.35, 0.35) + rng.normal(0, 0.06, 2)), 1.05)
        matrix = warps.random_crop(frame.size, CROP, tuple(span), rng)
        if rare is not None and len(found := np.argwhere(frame.maps['classes'][::4, ::4] == rare)):
            target = found[rng.integers(len(found))][::-1] * 4 / frame.size + rng.uniform(-0.35, 0.35, 2) * span
            reach = np.abs(1 - span) / 2
            centre = tuple(np.clip(target, 0.5 - reach, 0.5 + reach))
            matrix = warps.view(frame.size, CROP, centre=centre, span=tuple(span), flip=rng.random() < 0.5)
        frame = warps.warp(frame, matrix, CROP)
        if rng.random() < 0.05:
            frame = warps.fisheye(frame, rng.uniform(0.5, 1.1), IGNORE)
        return {
            'image': damage.everyday(frame.image, rng, 0.15),
            'classes': frame.maps['classes'][::2, ::2].copy(),
            'coarse': np.array(sample.coarse),
        }

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        return classes_loss(output, batch['classes'], batch['coarse'])

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        return classes_and_confidence(network(*inputs), (self.size[0] // 2, self.size[1] // 2))

    def evaluate(self, exported: Path) -> dict[str, float]:
        return evaluation.evaluate(exported, self.setup.val)
