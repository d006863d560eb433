"""From a trained network to a file in its node: export, check, evaluate, and replace only what is not better."""

from __future__ import annotations

import copy
from importlib import import_module
from pathlib import Path
import tempfile
import warnings

import numpy as np
import torch
from torch import nn, Tensor

from sightline_core.files import write_atomically
from sightline_core.metadata import with_int8, with_metadata
from sightline_core.network import Network, shipped_weights
from training import int8
from training.recipe import Recipe
from training.weights import load_weights

PACKAGES = {
    'ego': 'ego_mask_node',
    'segmenter': 'failure_monitor_node',
    'monitor': 'failure_monitor_node',
    'lanes': 'lane_deglaze_node',
    'glaze': 'lane_deglaze_node',
}
MOST_DIFFERENT = 0.01  # Share of an output's values: ties in an argmax may fall either way.
CALIBRATION_EXAMPLES = 64


class _Deployed(nn.Module):
    def __init__(self, recipe: Recipe, network: nn.Module) -> None:
        super().__init__()
        self.recipe, self.network = recipe, copy.deepcopy(network).cpu()
        self.eval()

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.recipe.deploy(self.network, *inputs)


def _inputs(recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
    example = recipe.example(np.random.default_rng(seed))
    width, height = recipe.size
    image = np.pad(example['image'], [(0, height), (0, width), (0, 0)], 'wrap')[:height, :width]
    return {name: np.ascontiguousarray(image if name == 'image' else example[name]) for name in recipe.inputs}


def _trace(deployed: _Deployed, path: Path, fold: bool) -> None:
    recipe = deployed.recipe
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter('ignore')
        torch.onnx.export(
            deployed,
            tuple(torch.from_numpy(values[None]) for values in _inputs(recipe, 0).values()),
            str(path),
            input_names=list(recipe.inputs),
            output_names=list(recipe.outputs),
            opset_version=17,
            dynamo=False,
            do_constant_folding=fold,
        )


def _add_int8(recipe: Recipe, network: nn.Module, path: Path) -> None:
    deployed = _Deployed(recipe, network)
    if scopes := int8.pack_stems(deployed):
        with tempfile.TemporaryDirectory() as folder:
            _trace(deployed, packed := Path(folder, path.name), fold=True)
            count = min(CALIBRATION_EXAMPLES, sum(len(source.samples) for source in recipe.sources))
            with_int8(path, int8.quantise(packed, scopes, (_inputs(recipe, seed) for seed in range(count))))


def to_onnx(recipe: Recipe, network: nn.Module, path: Path) -> None:
    """Write the file, and check on another example that it answers as torch does."""
    deployed, probe = _Deployed(recipe, network), _inputs(recipe, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    _trace(deployed, path, fold=False)  # Weights keep their names, so that `--init` can read them back.
    with torch.no_grad():
        expected = deployed(*(torch.from_numpy(values[None]) for values in probe.values()))
    with_metadata(path, path, role=recipe.role, recipe=type(recipe).__name__)
    found = Network(path, str(recipe.role))(**probe)
    for name, values in zip(recipe.outputs, expected):
        if np.mean(~np.isclose(found[name], values[0].numpy(), 1e-2, 2e-3)) > MOST_DIFFERENT:
            path.unlink()
            raise ValueError(f'the exported network gives another `{name}` than torch does')


def export(recipe: Recipe, network: nn.Module, folder: Path, steps: int) -> Path:
    path = folder / f'{recipe.role}.onnx'
    to_onnx(recipe, network, path)
    _add_int8(recipe, network, path)
    with_metadata(path, path, steps=steps, **recipe.metadata(path))
    if recipe.role == 'segmenter':
        earlier = copy.deepcopy(network)
        for snapshot in folder.glob('step-*.pt'):
            load_weights(earlier, snapshot)
            to_onnx(recipe, earlier, folder / 'snapshots' / f'{snapshot.stem}.onnx')
    return path


def measure(recipe: Recipe, path: Path) -> float:
    """Print a file's figures on the `val` split, and return the one that ranks it."""
    figures = recipe.evaluate(path)
    print(f'{path}: ' + ', '.join(f'{name} {value:.4f}' for name, value in figures.items()), flush=True)
    return figures['score']


def installed_path(role: str) -> Path:
    return shipped_weights(str(import_module(PACKAGES[role]).__file__), role)


def install(recipe: Recipe, exported: Path, score: float, target: Path | None, force: bool) -> None:
    target = target or installed_path(str(recipe.role))
    if target.exists() and not force and not score >= measure(recipe, target):
        raise ValueError(f'{exported} is not installed: it does not measure as well as {target}. --force overrides')
    write_atomically(target, exported.read_bytes())
    print(f'installed {target}')
