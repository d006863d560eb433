"""The built-in segmenter."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import nn, Tensor

from training.data import damage, warps
from training.data.samples import draw, having, IGNORE, Labelled, load_small, pick, Sample
from training.evaluation import segmenter as evaluation
from training.losses import CLASS_WEIGHTS, classes_loss
from training.networks.mobile import resize
from training.recipe import Batch, Example, Setup
from training.recipes.taught import divergence, TaughtRecipe

CLASSES = 19
CROP = (288, 192)
RARE_SHARE = 0.45  # Of the examples, this many are cut around a rare class.
DAMAGE = {'mild': (0.15, 0.5), 'heavy': (0.55, 1.0)}  # Share of the examples, and the greatest strength.


def classes_and_confidence(logits: Tensor, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Return a segmenter's outputs: class ids at `size` (width, height), and the winning softmax chance."""
    ids = resize(logits, size[::-1]).permute(0, 2, 3, 1).argmax(3).to(torch.uint8)
    return ids, 1 / (logits - logits.amax(1, keepdim=True)).exp().sum(1)


class Segmenter(TaughtRecipe):
    """The 19 Cityscapes classes. It leaves the held-out fifth of the frames to the monitor."""

    role = 'segmenter'
    channels = CLASSES
    size = (384, 256)
    steps = 10000
    defaults = {**TaughtRecipe.defaults, 'damage': 'mild'}
    outputs = ('classes', 'confidence')

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.damage = DAMAGE[self.choice('damage', *DAMAGE)]
        kept = [source.where(lambda sample: not sample.held_out) for source in setup.train]
        labelled = having(kept, 'classes')
        self.sources = [source for source in kept if source.samples] if self.teacher else labelled
        self.showing: list[list[Sample]] = [[] for _ in range(CLASSES)]
        pixels = np.zeros(CLASSES)
        for sample in (sample for source in labelled for sample in source.samples if not sample.coarse):
            shares = np.bincount((ids := sample.labels['classes']()[::2, ::2]).ravel(), minlength=256) / ids.size
            pixels += shares[:CLASSES]
            for index in np.flatnonzero(shares[:CLASSES] > 0.002):
                self.showing[index].append(sample)
        self.rarity = np.array([bool(shown) / max(count, 1e-6) ** 0.5 for shown, count in zip(self.showing, pixels)])

    def _draw(self, rng: np.random.Generator) -> tuple[Sample, int | None]:
        if self.rarity.any() and rng.random() < RARE_SHARE:
            rare = int(rng.choice(CLASSES, p=self.rarity / self.rarity.sum()))
            return pick(self.showing[rare], rng), rare
        return draw(self.sources, rng, evenness=0.25), None

    def example(self, rng: np.random.Generator) -> Example:
        sample, rare = self._draw(rng)
        frame = load_small(sample)
        ids = frame.maps['classes'] if 'classes' in frame.maps else np.full(frame.size[::-1], IGNORE, np.uint8)
        frame = Labelled(frame.image, {'classes': ids})
        span = np.minimum(0.72 * np.exp(rng.uniform(-0.35, 0.35) + rng.normal(0, 0.06, 2)), 1.05)
        matrix = warps.random_crop(frame.size, CROP, span, rng)
        if rare is not None and len(found := np.argwhere(ids[::4, ::4] == rare)):
            target = found[rng.integers(len(found))][::-1] * 4 / frame.size + rng.uniform(-0.35, 0.35, 2) * span
            reach = np.abs(1 - span) / 2
            centre = tuple(np.clip(target, 0.5 - reach, 0.5 + reach))
            matrix = warps.view(frame.size, CROP, centre=centre, span=span, flip=rng.random() < 0.5)
        frame = warps.warp(frame, matrix, CROP)
        if rng.random() < 0.05:
            frame = warps.fisheye(frame, rng.uniform(0.5, 1.1), IGNORE)
        return {
            'image': damage.everyday(frame.image, rng, *self.damage),
            'classes': frame.maps['classes'][::2, ::2].copy(),
            'coarse': np.array(sample.coarse),
        }

    def label_loss(self, output: Tensor, batch: Batch) -> Tensor:
        return classes_loss(output, batch['classes'], batch['coarse'])

    def teacher_loss(self, output: Tensor, taught: Tensor) -> Tensor:
        log_taught = taught.log_softmax(1)
        weights = (log_taught.exp() * taught.new_tensor(CLASS_WEIGHTS).view(1, -1, 1, 1)).sum(1)
        return 2 * (weights * divergence(output.log_softmax(1), log_taught, 1)).sum() / weights.sum()

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        return classes_and_confidence(network(*inputs), (self.size[0] // 2, self.size[1] // 2))

    def evaluate(self, exported: Path) -> dict[str, float]:
        return evaluation.evaluate(exported, self.setup.val)
