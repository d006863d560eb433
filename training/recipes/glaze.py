"""The network that tells light on the windshield from bright things behind it."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
from torch import nn, Tensor
from torch.nn import functional

from training.data import damage, warps
from training.data.glaze import add_glaze
from training.data.samples import draw, load_small
from training.evaluation import glaze as evaluation
from training.networks.mobile import MobileNet
from training.recipe import Batch, Example, Recipe, Setup

LEVELS_PER_UNIT = 40.0


class Glaze(Recipe):
    """Predicts how many grey levels glaze has added to each part of one frame. It needs no labels."""

    role = 'glaze'
    size = (224, 128)
    steps = 1800
    outputs = ('light',)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.sources = [source for source in setup.train if source.samples]

    def network(self) -> nn.Module:
        return MobileNet(3, self.setup.pretrained)

    def example(self, rng: np.random.Generator) -> Example:
        frame = load_small(draw(self.sources, rng, evenness=0.3))
        twice = 2 * self.size[0], 2 * self.size[1]
        matrix = warps.random_crop(frame.size, twice, rng.uniform(0.65, 1, 2), rng)
        clean = cv2.warpAffine(frame.image, matrix[:2], twice, borderMode=cv2.BORDER_REFLECT)
        clean = damage.everyday(cv2.resize(clean, self.size, interpolation=cv2.INTER_AREA), rng, 0.15)
        image = add_glaze(clean, rng) if rng.random() < 0.65 else clean
        return {'image': image, 'light': cv2.subtract(image, clean)}

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        light = functional.avg_pool2d(batch['light'].permute(0, 3, 1, 2).float(), 4) / LEVELS_PER_UNIT
        predicted = output.float()
        # Where there is no glaze, any answer below zero is right.
        predicted = predicted.where(light > 0.01, predicted.relu())
        return functional.smooth_l1_loss(predicted, light, beta=0.25)

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        return (network(*inputs).relu().permute(0, 2, 3, 1) * LEVELS_PER_UNIT,)

    def evaluate(self, exported: Path) -> dict[str, float]:
        return evaluation.evaluate(exported, self.setup.val)
