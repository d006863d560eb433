"""A large network that never ships. The small ones learn from its answers."""

from __future__ import annotations

from typing import Any

import timm
import torch
from torch import nn, Tensor

from training.networks.mobile import conv_block, ImageInput, resize

ENCODER = 'vit_small_patch14_dinov2.lvd142m'
PATCH_PX = 14
STRIDE_PX = 12  # The picture is enlarged, so that a patch covers this much of it.
READ_AFTER_BLOCKS = (5, 8, 11)


class Teacher(nn.Module):
    """DINOv2-small (Oquab et al., 2024), with a shallow branch for edges. Gives logits at a quarter of the size."""

    def __init__(self, outputs: int, pretrained: bool = False) -> None:
        super().__init__()
        self.input = ImageInput()
        self.encoder: Any = timm.create_model(ENCODER, pretrained, dynamic_img_size=True, drop_path_rate=0.1)
        self.context = nn.Sequential(conv_block(384 * len(READ_AFTER_BLOCKS), 192), conv_block(192, 64, 3))
        self.detail = nn.Sequential(conv_block(3, 16, 3, 2), conv_block(16, 32, 3, 2))
        self.decoder = nn.Sequential(conv_block(96, 64, 3), conv_block(64, 64, 3))
        self.head = nn.Conv2d(64, outputs, 1)

    def forward(self, image: Tensor) -> Tensor:
        picture = self.input(image).to(self.head.weight.dtype)
        enlarged = resize(picture, tuple(round(side / STRIDE_PX) * PATCH_PX for side in picture.shape[2:]))
        stages = self.encoder.forward_intermediates(enlarged, READ_AFTER_BLOCKS, norm=True, intermediates_only=True)
        detail, context = self.detail(picture), self.context(torch.cat(stages, 1))
        context = resize(context.contiguous(memory_format=torch.channels_last), detail.shape[2:])
        return self.head(self.decoder(torch.cat([detail, context], 1)))
