"""The failure paper: mIoUNet.

Departures: the first dense layer takes the whole 20x64x128 map, where the paper's table says 8192; the
activations are ESPNet's PReLU; and it learns on frames that its segmenter did not train on.
"""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import nn, Tensor

from failure_monitor_node.classes import frame_miou, resize_ids
from sightline_core.frame import resize
from training.data import damage
from training.data.samples import CACHED_FRAMES, draw, load_small, pick, Sample
from training.data.segmentations import held_out, segment, segmenters_in
from training.evaluation import quality
from training.networks import espnet
from training.recipe import Batch, Example, Setup
from training.recipes.paper import PaperRecipe

FOURTH_CHANNELS = {'rgbseg': 'seg', 'rgbhue': 'hue', 'rgb': ''}


def modified_loss(error: Tensor) -> Tensor:
    """The square of an error under 0.1, and the root of a larger one."""
    return torch.where(error.abs() < 0.1, error**2, error.abs().clamp(min=0.1).sqrt()).mean()


class MiouNet(PaperRecipe):
    role = 'monitor'
    batch_size = 12
    learning_rate = 1e-4
    defaults = {
        'size': '1024x512',
        'segmenter': 'runs/espnet/segmenter.onnx',
        'loss': 'modified',
        'input': 'rgbseg',
        'dense': '256',
        'weather': 'clear',
    }
    inputs = ('image', 'labels')
    outputs = ('miou',)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.train_for(30, held_out(setup.train))
        self.segmenter = segmenters_in(self.options['segmenter'])[-1]
        self.weather = (damage.rain, damage.haze) if self.choice('weather', 'clear', 'rain_haze') != 'clear' else ()
        self._clear_ids = lru_cache(CACHED_FRAMES)(lambda sample: segment(self.segmenter, load_small(sample).image))

    def prepare(self, sample: Sample) -> None:
        self._clear_ids(sample)

    def network(self) -> nn.Module:
        fourth = FOURTH_CHANNELS[self.choice('input', *FOURTH_CHANNELS)]
        return espnet.MiouNet(self.size, fourth, int(self.options['dense']))

    def example(self, rng: np.random.Generator) -> Example:
        sample = draw(self.sources, rng, evenness=0)
        frame = load_small(sample)
        if self.weather and rng.random() < 2 / 3:
            image = pick(self.weather, rng)(frame.image, rng.uniform(0.2, 1), rng)
            ids = segment(self.segmenter, image)
        else:
            image, ids = frame.image, self._clear_ids(sample)
        miou = np.array(frame_miou(frame.maps['classes'], ids), np.float32)
        return {'image': resize(image, self.size), 'labels': resize_ids(ids, self.size), 'miou': miou}

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        error = output - batch['miou']
        return modified_loss(error) if self.choice('loss', 'modified', 'mse') == 'modified' else (error**2).mean()

    def optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), self.learning_rate, fused=True)

    def rate_factor(self, progress: float) -> float:
        return 0.5 ** int(3 * progress)

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        # The node always passes labels, and the exporter drops an input that nothing reads.
        return (network(*inputs) + 0 * inputs[1][:, 0, 0].float(),)

    def evaluate(self, exported: Path) -> dict[str, float]:
        return quality.evaluate(exported, self.segmenter, self.setup.val, self.weather)
