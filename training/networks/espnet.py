"""ESPNet (Mehta et al., 2018), and mIoUNet, which is a narrow ESPNet encoder under dense layers."""

from __future__ import annotations

import torch
from torch import nn, Tensor
from torch.nn import functional

from training.networks.mobile import Float32Conv, ImageInput

DILATIONS = (1, 2, 4, 8, 16)


def _activation(channels: int) -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm2d(channels), nn.PReLU(channels))


class Esp(nn.Module):
    """Reduce, split into five dilations, add them up in turn, and merge."""

    def __init__(self, inputs: int, outputs: int, halve: bool = False) -> None:
        super().__init__()
        width = outputs // 5
        self.reduce = nn.Conv2d(inputs, width, *((3, 2, 1) if halve else (1, 1, 0)), bias=False)
        self.branches = nn.ModuleList(
            Float32Conv(width, width if d > 1 else outputs - 4 * width, 3, 1, d, d, bias=False) for d in DILATIONS
        )
        self.residual, self.finish = inputs == outputs and not halve, _activation(outputs)

    def forward(self, maps: Tensor) -> Tensor:
        reduced = self.reduce(maps)
        parts = [branch(reduced) for branch in self.branches]
        for index in range(2, len(parts)):
            parts[index] = parts[index] + parts[index - 1]
        return self.finish(torch.cat(parts, 1) + maps if self.residual else torch.cat(parts, 1))


class Encoder(nn.Module):
    """Gives maps at a half, a quarter and an eighth of the input size."""

    def __init__(self, inputs: int, widths: tuple[int, int, int], depths: tuple[int, int]) -> None:
        super().__init__()
        first, second, third = widths
        self.channels = first + inputs, 2 * second + inputs, 2 * third
        self.stem = nn.Sequential(nn.Conv2d(inputs, first, 3, 2, 1, bias=False), _activation(first))
        self.halve = nn.ModuleList(Esp(c, w, halve=True) for c, w in zip(self.channels, widths[1:]))
        self.blocks = nn.ModuleList(nn.Sequential(*(Esp(w, w) for _ in range(n))) for w, n in zip(widths[1:], depths))
        self.join = nn.ModuleList(map(_activation, self.channels))

    def forward(self, image: Tensor) -> list[Tensor]:
        half = functional.avg_pool2d(image, 3, 2, 1)
        levels = [self.join[0](torch.cat([self.stem(image), half], 1))]
        for index, reinforcement in enumerate(([functional.avg_pool2d(half, 3, 2, 1)], [])):
            halved = self.halve[index](levels[-1])
            levels.append(self.join[index + 1](torch.cat([self.blocks[index](halved), halved, *reinforcement], 1)))
        return levels


class EspNet(nn.Module):
    """The published one, with 2 and 8 modules at its two levels."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.input, self.encoder = ImageInput(), Encoder(3, (16, 64, 128), (2, 8))
        half, quarter, eighth = self.encoder.channels
        self.project = nn.ModuleList(nn.Conv2d(c, classes, 1, bias=False) for c in (quarter, eighth))
        self.up = nn.ModuleList(nn.ConvTranspose2d(classes, classes, 2, 2, bias=False) for _ in range(3))
        self.norms = nn.ModuleList([nn.BatchNorm2d(classes), _activation(classes)])
        self.at_quarter = nn.Sequential(_activation(2 * classes), Esp(2 * classes, classes))
        self.at_half = nn.Sequential(nn.Conv2d(half + classes, classes, 3, 1, 1, bias=False), _activation(classes))

    def forward(self, image: Tensor) -> Tensor:
        half, quarter, eighth = self.encoder(self.input(image))
        maps = self.up[0](self.norms[0](self.project[1](eighth)))
        maps = self.norms[1](self.up[1](self.at_quarter(torch.cat([self.project[0](quarter), maps], 1))))
        return self.up[2](self.at_half(torch.cat([maps, half], 1)))


def hue(bgr: Tensor) -> Tensor:
    """Return the hue, from 0 to 1, of (..., 3) colours."""
    blue, green, red = bgr.float().unbind(-1)
    most = torch.maximum(torch.maximum(red, green), blue)
    span = (most - torch.minimum(torch.minimum(red, green), blue)).clamp(min=1)
    sixths = torch.where(most == green, 2 + (blue - red) / span, 4 + (red - green) / span)
    sixths = torch.where(most == red, (green - blue) / span, sixths)
    return torch.where(sixths < 0, sixths + 6, sixths) / 6


class MiouNet(nn.Module):
    """`fourth` names the channel beside RGB: 'seg', 'hue' or ''."""

    def __init__(self, size: tuple[int, int], fourth: str, dense: int) -> None:
        super().__init__()
        self.fourth, self.input = fourth, ImageInput()
        self.encoder = Encoder(3 + bool(fourth), (8, 32, 64), (1, 1))
        self.project = nn.Conv2d(128, 20, 1)
        self.dense = nn.Sequential(
            nn.Flatten(),
            nn.Linear(20 * (size[0] // 8) * (size[1] // 8), dense),
            nn.ReLU(),
            nn.Dropout(0.5),
            nn.Linear(dense, 20),
            nn.ReLU(),
            nn.Linear(20, 1),
        )

    def forward(self, image: Tensor, labels: Tensor) -> Tensor:
        channels = [self.input(image)]
        if self.fourth:
            channels.append(
                (labels.float().clamp(max=19) / 19 if self.fourth == 'seg' else hue(image))[:, None] * 2 - 1
            )
        return self.dense(self.project(self.encoder(torch.cat(channels, 1))[-1])).float().sigmoid()[:, 0]
