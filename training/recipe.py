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

from training.data.samples import Source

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

    role: ClassVar[str | None] = None  # Which of the nodes' networks the export stands in for.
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

    @abstractmethod
    def network(self) -> nn.Module:
        """Build the network, which takes the `inputs` of a batch."""

    @abstractmethod
    def example(self, rng: np.random.Generator) -> Example:
        """Make one training example, with all its randomness from `rng`."""

    @abstractmethod
    def loss(self, output: Any, batch: Batch) -> Tensor:
        """Return the batch's loss."""

    def optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        weights = [parameter for parameter in network.parameters() if parameter.requires_grad]
        groups: list[dict[str, Any]] = [
            {'params': [weight for weight in weights if weight.ndim > 1], 'weight_decay': 0.03},
            {'params': [weight for weight in weights if weight.ndim <= 1], 'weight_decay': 0.0},
        ]
        return torch.optim.AdamW(groups, self.learning_rate, betas=(0.9, 0.99), fused=True)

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
