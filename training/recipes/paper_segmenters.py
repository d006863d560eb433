"""The segmenters that the failure paper tests. It does not say how it trained them, so this is our choice."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from torch import nn, Tensor

from training.data import damage, warps
from training.data.samples import draw, having, load_small
from training.evaluation import segmenter
from training.losses import classes_loss
from training.networks import espnet, resnets
from training.recipe import Batch, Example, Setup
from training.recipes.paper import PaperRecipe
from training.recipes.segmenter import CLASSES, classes_and_confidence


class EspNet(PaperRecipe):
    role = 'segmenter'
    batch_size = 12
    learning_rate = 5e-3
    defaults = {'size': '1024x512'}
    outputs = ('classes', 'confidence')

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        kept = [source.where(lambda sample: not (sample.held_out or sample.coarse)) for source in setup.train]
        self.train_for(100, having(kept, 'classes'))

    def network(self) -> nn.Module:
        return espnet.EspNet(CLASSES)

    def example(self, rng: np.random.Generator) -> Example:
        frame = load_small(draw(self.sources, rng, 0.25))
        frame = warps.warp(frame, warps.random_crop(frame.size, self.size, (rng.uniform(0.7, 1),) * 2, rng), self.size)
        image = damage.recolour(frame.image, 0.3, rng)
        return {'image': image, 'classes': frame.maps['classes'], 'coarse': np.array(False)}

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        return classes_loss(output, batch['classes'], batch['coarse'])

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        return classes_and_confidence(network(*inputs), self.size)

    def evaluate(self, exported: Path) -> dict[str, float]:
        return segmenter.evaluate(exported, self.setup.val)


class DeepLab(EspNet):
    learning_rate = 5e-4
    defaults = {'size': '1024x512', 'backbone': 'resnet50'}

    def network(self) -> nn.Module:
        return resnets.DeepLab(CLASSES, self.choice('backbone', 'resnet50', 'resnet18'), self.setup.pretrained)
