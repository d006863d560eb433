"""The 8-bit copy of a small network, which the nodes run on a CPU."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
import logging
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx
from onnxruntime import quantization
from onnxruntime.quantization.shape_inference import quant_pre_process
import torch
from torch import nn, Tensor
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from training.networks.mobile import MobileNet

PERCENTILE = 99.99  # Of a layer's values fit its 8 bits.
GREY = 116.0  # Stands for the ImageNet mean around the picture.


class _PackedStem(nn.Module):
    """The normalisation and the first convolution, on four pixels at a time.

    onnxruntime's fast 8-bit kernels need a multiple of four channels. With three, this layer alone takes as long
    as half of the others together.
    """

    def __init__(self, network: MobileNet) -> None:
        super().__init__()
        fused: Any = fuse_conv_bn_eval(*cast('Any', network.stem))
        weight = fused.weight * network.input.scale
        bias = fused.bias + (weight * (GREY - network.input.mean)).sum((1, 2, 3))
        # Of eight pixels in a row, the two outputs read 3 to 5 and 5 to 7.
        rows = torch.cat([functional.pad(weight.flip(1), (start, 5 - start)) for start in (3, 5)])
        self.weight = nn.Parameter(rows.unflatten(3, (2, 4)).permute(0, 4, 1, 2, 3).flatten(1, 2).contiguous())
        self.bias = nn.Parameter(bias.repeat(2))

    def forward(self, image: Tensor) -> Tensor:
        height, width = map(int, image.shape[1:3])
        packed = (image.float() - GREY).reshape(1, height, width // 4, 12).permute(0, 3, 1, 2)
        maps = functional.conv2d(functional.pad(packed, (1, 0, 1, 0)), self.weight, self.bias, (2, 1)).relu()
        return maps.permute(0, 2, 3, 1).reshape(1, height // 2, width // 2, -1).permute(0, 3, 1, 2)


def pack_stems(model: nn.Module) -> list[str]:
    """Make the model's small networks fit for 8 bits. Returns what their layers' names start with in an export."""
    small = {name: module for name, module in model.named_modules() if isinstance(module, MobileNet)}
    for network in small.values():
        network.stem, network.input = _PackedStem(network), nn.Identity()  # type: ignore[assignment]
    return [f'/{name.replace(".", "/")}/' for name in small]


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, examples: Iterable[dict[str, np.ndarray]]) -> None:
        self._left = ({name: values[None] for name, values in example.items()} for example in examples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._left, None)


def quantise(path: Path, scopes: Sequence[str], examples: Iterable[dict[str, np.ndarray]]) -> bytes:
    """Return the file with the layers under `scopes` in 8 bits, all but the one that gives the logits."""
    quant_pre_process(path, path, skip_symbolic_shape=True)
    layers = [node.name for node in onnx.load(path).graph.node if node.name.startswith(tuple(scopes))]
    logging.getLogger().setLevel(logging.ERROR)
    with redirect_stdout(None):
        quantization.quantize_static(
            path,
            path,
            _Examples(examples),
            nodes_to_quantize=[name for name in layers if '/head/' not in name and 'stem/Sub' not in name],
            op_types_to_quantize=['Conv', 'Add', 'Relu', 'Resize', 'GlobalAveragePool', 'Reshape', 'Transpose'],
            per_channel=True,
            reduce_range=True,  # With 7-bit weights no sum overflows on CPUs without VNNI.
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={'CalibPercentile': PERCENTILE},
        )
    model = onnx.load(path)
    # onnxruntime lists every domain that it knows, and an older release refuses a file that names a newer one.
    used = [entry for entry in model.opset_import if entry.domain in {node.domain for node in model.graph.node}]
    return bytes(
        onnx.helper.make_model(model.graph, opset_imports=used, ir_version=model.ir_version).SerializeToString()
    )
