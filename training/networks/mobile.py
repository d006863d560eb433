"""The small encoder-decoder behind every shipped network."""

from __future__ import annotations

from typing import Any

import timm
import torch
from torch import nn, Tensor
from torch.nn import functional

ENCODER = 'mobilenetv4_conv_small.e2400_r224_in1k'


def conv_block(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """Convolution, batch normalisation, ReLU."""
    padding = dilation * ((kernel - 1) // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resize(maps: Tensor, size: torch.Size | tuple[int, ...]) -> Tensor:
    """Resize bilinearly to (rows, columns)."""
    return functional.interpolate(maps, size=tuple(size), mode='bilinear', align_corners=False)


def log_chances(logits: Tensor) -> Tensor:
    """Log-softmax over the channels. onnxruntime's own is several times slower on so few of them."""
    shifted = logits - logits.amax(1, keepdim=True).detach()
    return shifted - shifted.exp().sum(1, keepdim=True).log()


class ImageInput(nn.Module):
    """Turns BGR bytes, as OpenCV holds them, into ImageNet-normalised RGB.

    It is part of every network, so an exported file carries its own normalisation.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer('mean', torch.tensor([123.675, 116.28, 103.53]).view(1, 3, 1, 1), persistent=False)
        self.register_buffer('scale', 1 / torch.tensor([58.395, 57.12, 57.375]).view(1, 3, 1, 1), persistent=False)

    def forward(self, image: Tensor) -> Tensor:
        return (image.permute(0, 3, 1, 2).flip(1).float() - self.mean) * self.scale


class Float32Conv(nn.Conv2d):
    """Stays out of mixed precision on the CPU.

    In bfloat16, wide or strided depthwise kernels are slow there, and dilated ones on an odd number of channels
    get NaN gradients.
    """

    def forward(self, maps: Tensor) -> Tensor:
        if not torch.is_autocast_enabled('cpu'):
            return super().forward(maps)
        with torch.autocast('cpu', enabled=False):
            return super().forward(maps.float()).to(maps.dtype)


class MobileNet(nn.Module):
    """MobileNetV4-small under a narrow top-down decoder. Gives logits at a quarter of the input size."""

    def __init__(self, outputs: int, pretrained: bool = False) -> None:
        super().__init__()
        encoder: Any = timm.create_model(ENCODER, pretrained=pretrained)
        for layer in encoder.modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1 and (layer.kernel_size[0] > 3 or layer.stride[0] > 1):
                layer.__class__ = Float32Conv
        self.input = ImageInput()
        self.stem = nn.Sequential(encoder.conv_stem, encoder.bn1)
        self.stages = nn.ModuleList(list(encoder.blocks.children())[:4])
        self.top = conv_block(128, 96)
        self.context = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(128, 96, 1), nn.ReLU(), nn.Conv2d(96, 96, 1))
        self.lateral16 = conv_block(96, 96)
        self.mix16 = conv_block(96, 64, 3)
        self.lateral8 = conv_block(64, 64)
        self.mix8 = conv_block(64, 32, 3)
        self.lateral4 = conv_block(32, 32)
        self.mix4 = nn.Sequential(nn.Conv2d(32, 32, 3, padding=1, groups=32, bias=False), conv_block(32, 32))
        self.head = nn.Conv2d(32, outputs, 1)

    def forward(self, image: Tensor) -> Tensor:
        maps = self.stem(self.input(image))
        features = []
        for stage in self.stages:
            maps = stage(maps)
            features.append(maps)
        at4, at8, at16, at32 = features
        maps = self.top(at32) + self.context(at32)
        maps = self.mix16(self.lateral16(at16) + resize(maps, at16.shape[2:]))
        maps = self.mix8(self.lateral8(at8) + resize(maps, at8.shape[2:]))
        maps = self.mix4(self.lateral4(at4) + resize(maps, at4.shape[2:]))
        return self.head(maps)
