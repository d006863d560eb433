"""Reads weights as data. Neither kind of file can run code."""

from __future__ import annotations

from pathlib import Path
import pickle
from typing import Any

import onnx
import torch
from torch import nn, Tensor

from sightline_core.files import check_version

CHECKPOINT_VERSION = 1


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        state = torch.load(path, map_location='cpu', weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise ValueError(f'{path} is damaged, or holds more than tensors and plain values') from None
    check_version(state, CHECKPOINT_VERSION, path)
    return state


def write_checkpoint(path: Path, **state: Any) -> None:
    partial = path.with_suffix('.partial')
    torch.save({'version': CHECKPOINT_VERSION, **state}, partial)
    partial.replace(path)


def _exported_weights(path: Path) -> dict[str, Tensor]:
    graph = onnx.load(path).graph
    stored = {item.name: torch.tensor(onnx.numpy_helper.to_array(item)) for item in graph.initializer}
    # The exporter stores equal tensors once.
    stored |= {n.output[0]: stored[n.input[0]] for n in graph.node if n.op_type == 'Identity' and n.input[0] in stored}
    return {name.removeprefix('network.'): values for name, values in stored.items()}


def load_weights(network: nn.Module, path: Path) -> None:
    """Take every weight that fits from a checkpoint or an export, so that a network can start from another's."""
    own = network.state_dict()
    given = _exported_weights(path) if path.suffix == '.onnx' else read_checkpoint(path)['network']
    fitting = {name: value for name, value in given.items() if name in own and own[name].shape == value.shape}
    if len(fitting) < len(own) / 2:
        raise ValueError(f'{path} holds another kind of network: {len(fitting)} of {len(own)} weights fit')
    network.load_state_dict(fitting, strict=False)
