"""What the recipes share whose small network can learn from a large one."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

import torch
from torch import nn, Tensor

from training.networks.mobile import MobileNet
from training.networks.teacher import Teacher
from training.recipe import Batch, Recipe, Setup
from training.weights import load_weights

LABELS_WEIGHT = 0.4  # Beside a teacher's answers.


def divergence(log_chances: Tensor, log_taught: Tensor, axis: int) -> Tensor:
    """Return the Kullback-Leibler divergence from the teacher's chances, along one axis."""
    return (log_taught.exp() * (log_taught - log_chances)).sum(axis)


class TaughtRecipe(Recipe):
    """`network=large` trains a teacher on the recipe's own data, and `teacher=CHECKPOINT` learns from one."""

    channels: ClassVar[int]
    defaults = {'network': 'small', 'teacher': ''}

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.teacher: nn.Module | None = None
        self.large = self.choice('network', 'small', 'large') == 'large'
        if self.large:
            self.role = None
        if self.options['teacher']:
            self.teacher = Teacher(self.channels).eval().requires_grad_(False)
            load_weights(self.teacher, Path(self.options['teacher']))

    @abstractmethod
    def label_loss(self, output: Tensor, batch: Batch) -> Tensor:
        """Return the loss against the batch's labels."""

    def teacher_loss(self, output: Tensor, taught: Tensor) -> Tensor:
        return divergence(output.log_softmax(1), taught.log_softmax(1), 1).mean()

    def network(self) -> nn.Module:
        return (Teacher if self.large else MobileNet)(self.channels, self.setup.pretrained)

    def rate_share(self, name: str) -> float:
        return 0.03 if self.large and name.startswith('encoder.') else 1.0

    def loss(self, output: Tensor, batch: Batch) -> Tensor:
        loss = self.label_loss(output, batch)
        if self.teacher is None:
            return loss
        if next(self.teacher.buffers()).device != output.device:
            self.teacher.to(output.device, output.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return LABELS_WEIGHT * loss + self.teacher_loss(output.float(), self.teacher(batch['image']).float())
