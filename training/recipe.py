"""What a recipe tells the one training loop."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
import math
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn, Tensor

from training.data.samples import load_small, Sample, Source
from training.weights import load_weights

Example = dict[str, np.ndarray]
Batch = Mapping[str, Tensor]


@dataclass(frozen=True)
class Setup:
    """What the user chose for a run."""

    train: Sequence[Source]
    val: Sequence[Source]
    options: Mapping[str, str] = field(default_factory=dict)
    pretrained: bool = True


class Recipe(ABC):
    """One network: its data, loss, exported form and measures."""

    role: str | None = None  # Which of the nodes' networks the export stands in for.
    sources: Sequence[Source] = ()  # What `example` draws from.
    size: tuple[int, int]  # Input width and height in pixels.
    steps: int
    batch_size = 16
    learning_rate = 2e-3
    defaults: ClassVar[Mapping[str, str]] = {}  # The options that the recipe takes.
    inputs: ClassVar[tuple[str, ...]] = ('image',)
    outputs: ClassVar[tuple[str, ...]] = ()

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.options = {**self.defaults, **setup.options}

    def choice(self, option: str, *allowed: str) -> str:
        if self.options[option] not in allowed:
            raise ValueError(f'{option}={self.options[option]}: choose from {", ".join(allowed)}')
        return self.options[option]

    def prepare(self, sample: Sample) -> None:
        """Put into memory what `example` needs of this sample, so that all workers share it."""
        load_small(sample)

    @abstractmethod
    def network(self) -> nn.Module:
        """Build the network, which takes the `inputs` of a batch."""

    def start_from(self, network: nn.Module, path: Path) -> None:
        load_weights(network, path)

    @abstractmethod
    def example(self, rng: np.random.Generator) -> Example:
        """Make one training example, with all its randomness from `rng`."""

    @abstractmethod
    def loss(self, output: Any, batch: Batch) -> Tensor:
        """Return the batch's loss."""

    def optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        alike: dict[tuple[float, float], list[Tensor]] = {}
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                alike.setdefault((0.03 * (weight.ndim > 1), self.rate_share(name)), []).append(weight)
        groups = [{'params': alike[key], 'weight_decay': key[0], 'share': key[1]} for key in sorted(alike)[::-1]]
        return torch.optim.AdamW(groups, self.learning_rate, betas=(0.9, 0.99), fused=True)

    def rate_share(self, name: str) -> float:
        """Return the share of the learning rate that the weight of this name gets."""
        return 1.0

    def rate_factor(self, progress: float) -> float:
        """Return the share of the learning rate to use at this share of the run."""
        return min(progress / 0.03, 1.0) * (1 + math.cos(math.pi * progress)) / 2

    def deploy(self, network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Compute the `outputs` that the node reads. This is what gets exported."""
        raise NotImplementedError

    def metadata(self, exported: Path) -> dict[str, Any]:
        """Return what else the node needs to know, to be stored in the file."""
        return {}

    def evaluate(self, exported: Path) -> dict[str, float]:
        """Measure an exported file on the `val` split. `score` decides which of two is better."""
        raise NotImplementedError
