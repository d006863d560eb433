"""The ego body paper: U-Net on ResNet-50.

Departure: the lens border counts as body, since the paper has two classes.
"""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn, Tensor

from training.data import damage, warps
from training.data.samples import draw, having, IGNORE, load_small
from training.evaluation import ego
from training.networks import resnets
from training.recipe import Batch, Example, Setup
from training.recipes.paper import PaperRecipe


class UNet(PaperRecipe):
    role = 'ego'
    batch_size = 4
    learning_rate = 1e-4
    defaults = {'size': '640x480'}
    outputs = ('logits',)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.train_for(20, having(setup.train, 'ego'))

    def network(self) -> nn.Module:
        return resnets.UNet(self.setup.pretrained)

    def example(self, rng: np.random.Generator) -> Example:
        frame = load_small(draw(self.sources, rng))
        span, roll_deg = (1, int(rng.choice([1, -1]))), rng.uniform(-15, 15) * (rng.random() < 0.5)
        matrix = warps.view(frame.size, self.size, span=span, roll_deg=roll_deg, flip=rng.random() < 0.5)
        frame = warps.warp(frame, matrix, self.size, cv2.BORDER_CONSTANT)
        image = damage.blur(frame.image, 0.3 * rng.random(), rng) if rng.random() < 0.3 else frame.image
        return {'image': image, 'ego': frame.maps['ego']}

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        known = batch['ego'] != IGNORE
        chances, body = output[:, 0].float().sigmoid() * known, (batch['ego'] > 0) & known
        return 1 - (2 * (chances * body).sum() + 1) / (chances.sum() + body.sum() + 1)

    def optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), self.learning_rate, fused=True)

    def rate_factor(self, progress: float) -> float:
        return 1.0

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        body = network(*inputs)
        return (torch.cat([body * 0, body, body * 0 - 30], 1),)

    def evaluate(self, exported: Path) -> dict[str, float]:
        return ego.evaluate(exported, self.setup.val)
