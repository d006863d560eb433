"""One step of the real loop, for torchrun. Batch norms see one process's examples, so this network has none."""

import os
from pathlib import Path
import sys

import numpy as np
import torch

from training.loop import Run, train
from training.recipe import Recipe, Setup


class Small(Recipe):
    inputs = ('values',)

    def network(self):
        return torch.nn.Sequential(torch.nn.Linear(6, 8), torch.nn.Tanh(), torch.nn.Linear(8, 1))

    def example(self, rng):
        return {'values': rng.random(6, np.float32), 'wanted': rng.random(1, np.float32)}

    def loss(self, output, batch):
        return torch.nn.functional.mse_loss(output, batch['wanted'])


if __name__ == '__main__':
    folder = Path(sys.argv[1])
    network, _ = train(Small(Setup([], [])), Run(folder, 1, 8, device='cpu', mixed_precision=False))
    if os.environ.get('RANK', '0') == '0':
        torch.save(torch.cat([weight.grad.ravel() for weight in network.parameters()]), folder / 'gradients.pt')
