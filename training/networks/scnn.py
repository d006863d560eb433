"""SCNN (Pan et al., 2018)."""

from __future__ import annotations

import torch
from torch import nn, Tensor
from torch.nn import functional
from torchvision.models import vgg16_bn

from training.networks.mobile import conv_block, ImageInput
from training.networks.resnets import resnet

CHANNELS, REACH = 128, 9


def vgg_trunk(pretrained: bool) -> nn.Sequential:
    """VGG-16 at stride 8: its last two poolings are gone, and its last block is dilated."""
    layers = list(vgg16_bn(weights='IMAGENET1K_V1' if pretrained else None).features)
    for layer in layers[34:]:
        if isinstance(layer, nn.Conv2d):
            layer.dilation = layer.padding = (2, 2)
    return nn.Sequential(*layers[:33], *layers[34:43])


class Scnn(nn.Module):
    """Gives logits of the background and four lines at an eighth of the input size, and of each line's existence."""

    def __init__(self, size: tuple[int, int], backbone: str, pretrained: bool) -> None:
        super().__init__()
        self.input = ImageInput()
        self.trunk = vgg_trunk(pretrained) if backbone == 'vgg16' else resnet(backbone, pretrained, 8)[0]
        widen = [conv_block(512, 1024, 3, dilation=4)] if backbone == 'vgg16' else []
        self.neck = nn.Sequential(*widen, conv_block(1024 if widen else 512, CHANNELS))
        kernels = [(1, REACH)] * 2 + [(REACH, 1)] * 2
        self.messages = nn.ModuleList(
            nn.Conv2d(CHANNELS, CHANNELS, k, 1, (k[0] // 2, k[1] // 2), bias=False) for k in kernels
        )
        self.head = nn.Sequential(nn.Dropout2d(0.1), nn.Conv2d(CHANNELS, 5, 1))
        cells = 5 * (size[0] // 16) * (size[1] // 16)
        self.exists = nn.Sequential(nn.Flatten(), nn.Linear(cells, 128), nn.ReLU(), nn.Linear(128, 4))

    def pass_messages(self, maps: Tensor) -> Tensor:
        """Down, up, right and left: each slice adds a convolution of the one before it."""
        for convolution, (axis, step) in zip(self.messages, ((2, 1), (2, -1), (3, 1), (3, -1))):
            slices = list(maps.split(1, axis))[::step]
            for index in range(1, len(slices)):
                slices[index] = slices[index] + convolution(slices[index - 1]).relu()
            maps = torch.cat(slices[::step], axis)
        return maps

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.trunk(self.input(image))
        logits = self.head(self.pass_messages(self.neck(maps[-1] if isinstance(maps, list) else maps))).float()
        return logits, self.exists(functional.avg_pool2d(logits.softmax(1), 2))
