"""The deglazing paper's detector: SCNN, trained with or without the paper's deglazing.

Departures: VGG-16 has batch normalisation, the loss is taken at the logits' size, and lines are read out at the
peak of each row. Deglazing takes the frames that come before a sample in its own folder.
"""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn, Tensor
from torch.nn import functional

from lane_deglaze_node.fill import Fill, FRAMES
from sightline_core.frame import resize
from training.data import warps
from training.data.lane_labels import slot_columns
from training.data.samples import CACHED_FRAMES, draw, having, Labelled, load_small, Sample
from training.evaluation import lanes
from training.losses import label_shares
from training.networks import scnn
from training.recipe import Batch, Example, Setup
from training.recipes.lanes import peak_columns
from training.recipes.paper import PaperRecipe

# The published width at 800x288, and one cell of the logits. A thinner line never reaches the chance that keeps it.
LINE_PX = 8


class Scnn(PaperRecipe):
    role = 'lanes'
    batch_size = 12
    learning_rate = 0.01
    defaults = {'size': '800x288', 'backbone': 'vgg16', 'deglaze': 'none'}
    outputs = ('columns', 'presence')

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.train_for(8, having(setup.train, 'lanes'))  # The published 60,000 steps on CULane.
        self.deglaze = self.choice('deglaze', 'none', 'fill', 'fill_flow')
        self.before: dict[Sample, list[Sample]] = {}
        for samples in (source.samples for source in self.sources):
            for index, sample in enumerate(samples):
                earlier = samples[max(index - FRAMES, 0) : index]
                self.before[sample] = [other for other in earlier if other.image.parent == sample.image.parent]
        self._frame = lru_cache(CACHED_FRAMES)(self._deglazed)

    def prepare(self, sample: Sample) -> None:
        self._frame(sample)

    def network(self) -> nn.Module:
        return scnn.Scnn(self.size, self.choice('backbone', 'vgg16', 'resnet18'), self.setup.pretrained)

    def _deglazed(self, sample: Sample) -> Labelled:
        frame = load_small(sample).resized(self.size)
        if self.deglaze == 'none':
            return frame
        fill = Fill(self.deglaze == 'fill_flow')
        for earlier in self.before[sample]:
            fill.restore(resize(load_small(earlier).image, self.size))
        return Labelled(fill.restore(frame.image).picture, frame.maps, frame.lanes)

    def example(self, rng: np.random.Generator) -> Example:
        frame = self._frame(draw(self.sources, rng))
        frame = warps.warp(frame, warps.view(self.size, self.size, roll_deg=rng.uniform(-2, 2)), self.size)
        width, height = self.size
        columns, drawn = slot_columns(frame.lanes or [], self.size, height), np.zeros((height, width), np.uint8)
        for slot, line in enumerate(columns, 1):
            points = np.column_stack([line * width, np.arange(height)])[line >= 0].astype(np.int32)
            cv2.polylines(drawn, [points], False, (slot,), LINE_PX)
        return {'image': frame.image, 'slots': drawn, 'exists': np.array(columns.max(1) >= 0, np.float32)}

    def loss(self, output: tuple[Tensor, Tensor], batch: Batch) -> Tensor:
        logits, exists = output
        weights = torch.tensor([0.4, 1, 1, 1, 1], device=logits.device)
        drawn = functional.cross_entropy(logits, label_shares(batch['slots'], logits), weights)
        return drawn + 0.1 * functional.binary_cross_entropy_with_logits(exists.float(), batch['exists'])

    def optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.SGD(network.parameters(), self.learning_rate, momentum=0.9, weight_decay=1e-4)

    def rate_factor(self, progress: float) -> float:
        return (1 - progress) ** 0.9

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        logits, exists = network(*inputs)
        chances = logits.softmax(1)[:, 1:]
        # SCNN keeps a row from a chance of 0.3, and the node from 0.5.
        presence = (chances.amax(-1) / 0.6).clamp(max=1) * (exists > 0)[..., None]
        return peak_columns(chances), presence

    def evaluate(self, exported: Path) -> dict[str, float]:
        return lanes.evaluate(exported, self.setup.val)
