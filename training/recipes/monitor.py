"""The failure monitor."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn, Tensor
from torch.nn import functional

from failure_monitor_node.classes import class_ious, confusion, resize_ids
from sightline_core.frame import resize
from training.data import damage
from training.data.samples import Labelled
from training.data.segmentations import any_segmentation, held_out, segmenters_in, spoiled_frame
from training.evaluation import quality as evaluation
from training.losses import label_shares
from training.networks.referee import OPINION_SIZE, Referee
from training.recipe import Batch, Example, Recipe, Setup
from training.weights import load_weights

FRAME_SIZE = (512, 256)
LABEL_SIZE = (160, 96)


class Monitor(Recipe):
    """Learns from segmenters' errors on the frames that they did not train on."""

    role = 'monitor'
    size = OPINION_SIZE
    steps = 1800
    learning_rate = 4e-3
    defaults = {'segmenter': 'runs/segmenter/segmenter.onnx', 'others': 'runs/segmenter/snapshots', 'opinion': ''}
    inputs = ('image', 'labels')
    outputs = ('miou', 'interval', 'class_iou', 'class_share', 'errors')

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.sources = held_out(setup.train)
        self.segmenters = segmenters_in(f'{self.options["others"]},{self.options["segmenter"]}')

    def network(self) -> nn.Module:
        network = Referee()
        load_weights(network.opinion, Path(self.options['opinion'] or self.options['segmenter']))
        return network

    def start_from(self, network: nn.Module, path: Path) -> None:
        super().start_from(network, path)
        if self.options['opinion']:
            load_weights(network.get_submodule('opinion'), Path(self.options['opinion']))

    def example(self, rng: np.random.Generator) -> Example:
        frame = spoiled_frame(self.sources, rng, FRAME_SIZE, damage.TRAINED)
        image, truth = frame.image, frame.maps['classes']
        if rng.random() < 0.025:  # A covered lens, or noise: whatever the labels say, the picture does not show it.
            cover = damage.dirt(damage.blur(damage.night(image, rng.random(), rng), 3.0, rng), rng.random(), rng)
            image = cover if rng.random() < 0.6 else damage.noise(np.full_like(image, 128), rng.uniform(0.2, 1.5), rng)
            frame = Labelled(image, frame.maps)
            truth = np.roll(truth[::-1], rng.integers(FRAME_SIZE[0]), 1)
        ids = any_segmentation(frame, self.segmenters, self.sources, LABEL_SIZE, rng)
        ious = class_ious(confusion(truth[::2, ::2], ids)).astype(np.float32)
        return {
            'image': resize(image, self.size),
            'labels': ids,
            'classes': resize_ids(truth, LABEL_SIZE),
            'ious': ious,
        }

    def loss(self, output: dict[str, Tensor], batch: Batch) -> Tensor:
        shares = label_shares(batch['classes'], output['log_belief'])
        counted, ious = ~batch['ious'].isnan(), batch['ious'].nan_to_num()
        miou = ious.sum(1) / counted.sum(1).clamp(min=1)
        outside = miou[:, None] - (output['interval'] - output['miou'][:, None] + output['miou'].detach()[:, None])
        levels = torch.tensor([0.05, 0.95], device=miou.device)
        return (
            -(shares * output['log_belief']).sum() / shares.sum().clamp(min=1)
            + 4 * functional.smooth_l1_loss(output['miou'], miou, beta=0.05)
            + 3 * torch.maximum(levels * outside, (levels - 1) * outside).mean()
            + 3 * ((output['class_iou'] - ious) ** 2 * counted).sum() / counted.sum().clamp(min=1)
            + 0.5 * functional.binary_cross_entropy_with_logits(output['counts'], counted.float())
        )

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        output = network(*inputs)
        return tuple(output[name] for name in self.outputs)

    def metadata(self, exported: Path) -> dict[str, Any]:
        return {'calibration': evaluation.calibrate(exported, self.segmenters[-1], self.setup.val)}

    def evaluate(self, exported: Path) -> dict[str, float]:
        return evaluation.evaluate(exported, self.segmenters[-1], self.setup.val)
