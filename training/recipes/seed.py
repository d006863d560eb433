"""One multi-task run whose weights start the ego, segmenter and lane networks."""

from __future__ import annotations

import numpy as np
from torch import nn, Tensor

from training.data import damage, warps
from training.data.samples import draw, having, IGNORE, load_small
from training.losses import classes_loss, map_loss
from training.networks.mobile import MobileNet
from training.recipe import Batch, Example, Recipe, Setup

HEADS = {'classes': 19, 'ego': 3, 'lines': 2}


class Seed(Recipe):
    """Classes, ego body and lane paint at once. It ships nowhere: pass its checkpoint to `--init`."""

    size = (288, 192)
    steps = 4000

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.sources = having([source.where(lambda sample: not sample.held_out) for source in setup.train], *HEADS)

    def network(self) -> nn.Module:
        return MobileNet(sum(HEADS.values()), self.setup.pretrained)

    def example(self, rng: np.random.Generator) -> Example:
        sample = draw(self.sources, rng, evenness=0.15)
        frame = load_small(sample)
        span = np.minimum(0.78 * np.exp(rng.uniform(-0.3, 0.3) + rng.normal(0, 0.08, 2)), 1.05)
        frame = warps.warp(frame, warps.random_crop(frame.size, self.size, span, rng), self.size)
        unlabelled = np.full(self.size[::-1], IGNORE, np.uint8)
        return {
            'image': damage.everyday(frame.image, rng),
            'coarse': np.array(sample.coarse),
            **{name: frame.maps.get(name, unlabelled)[::2, ::2].copy() for name in HEADS},
        }

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        classes, ego, lines = output.split(list(HEADS.values()), 1)
        loss = classes_loss(classes, batch['classes'], batch['coarse'])
        return loss + 0.5 * map_loss(ego, batch['ego']) + map_loss(lines, batch['lines'])
