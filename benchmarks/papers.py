"""`python -m benchmarks.papers FOLDER`: export the papers' networks, to be timed beside ours.

Each is the network alone, from normalised input to logits. Its weights are random, which takes the same time.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
import sys
import warnings

import torch
from torch import nn, Tensor

from training.networks import espnet, resnets, scnn


def _networks() -> Iterator[tuple[str, nn.Module, tuple[int, int, int]]]:
    yield 'unet', resnets.UNet(False), (3, 480, 640)
    yield 'espnet', espnet.EspNet(19), (3, 512, 1024)
    judge = espnet.MiouNet((1024, 512), 'seg', 256)
    yield 'miounet', nn.Sequential(_Deepest(judge.encoder), judge.project, judge.dense), (4, 512, 1024)
    yield 'scnn', scnn.Scnn((800, 288), 'vgg16', False), (3, 288, 800)
    yield 'vgg_trunk', scnn.vgg_trunk(False), (3, 288, 800)


class _Deepest(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, image: Tensor) -> Tensor:
        return self.encoder(image)[-1]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter('ignore')
    for name, network, shape in _networks():
        if not (path := folder / f'{name}.onnx').exists():
            if hasattr(network, 'input'):
                network.input = nn.Identity()
            torch.onnx.export(network.eval(), (torch.rand(1, *shape),), str(path), opset_version=17, dynamo=False)


if __name__ == '__main__':
    main(Path(sys.argv[1]))
