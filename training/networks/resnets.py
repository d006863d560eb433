"""U-Net and DeepLabV3+, on ImageNet ResNets."""

from __future__ import annotations

import timm
import torch
from torch import nn, Tensor
from torch.nn import functional
from torchvision.models.segmentation.deeplabv3 import ASPP

from training.networks.mobile import conv_block, ImageInput, resize


def resnet(name: str, pretrained: bool, output_stride: int = 32) -> tuple[nn.Module, list[int]]:
    """Return an encoder that gives the maps of its five stages, and their channels."""
    # torchvision's weights, as in the papers. timm's own are ten times as large, and hardly move at the papers' rates.
    encoder = timm.create_model(f'{name}.tv_in1k', pretrained, features_only=True, output_stride=output_stride)
    return encoder, [stage['num_chs'] for stage in encoder.feature_info.get_dicts()]  # type: ignore[union-attr, operator]


class UNet(nn.Module):
    """Gives one logit for each pixel: not scene."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.input = ImageInput()
        self.encoder, channels = resnet('resnet50', pretrained)
        widths, skips = (channels[-1], 256, 128, 64, 32, 16), (*channels[-2::-1], 0)
        self.blocks = nn.ModuleList(
            nn.Sequential(conv_block(inputs + skip, outputs, 3), conv_block(outputs, outputs, 3))
            for inputs, skip, outputs in zip(widths, skips, widths[1:])
        )
        self.head = nn.Conv2d(16, 1, 3, padding=1)

    def forward(self, image: Tensor) -> Tensor:
        *skips, maps = self.encoder(self.input(image))
        for block in self.blocks:
            maps = functional.interpolate(maps, scale_factor=2)
            maps = block(torch.cat([maps, skips.pop()], 1) if skips else maps)
        return self.head(maps)


class DeepLab(nn.Module):
    """DeepLabV3+ at output stride 16. Gives logits at a quarter of the input size."""

    def __init__(self, classes: int, backbone: str, pretrained: bool) -> None:
        super().__init__()
        self.input = ImageInput()
        self.encoder, channels = resnet(backbone, pretrained, 16)
        self.pyramid, self.detail = ASPP(channels[-1], [6, 12, 18]), conv_block(channels[1], 48)
        self.decoder = nn.Sequential(conv_block(304, 256, 3), conv_block(256, 256, 3), nn.Conv2d(256, classes, 1))

    def forward(self, image: Tensor) -> Tensor:
        stages = self.encoder(self.input(image))
        context = resize(self.pyramid(stages[-1]), stages[1].shape[2:])
        return self.decoder(torch.cat([context, self.detail(stages[1])], 1))
