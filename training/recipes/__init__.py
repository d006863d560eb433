"""One short recipe for each network."""

from __future__ import annotations

from importlib import import_module

from training.recipe import Recipe

RECIPES = {
    'seed': 'seed.Seed',
    'ego': 'ego.Ego',
    'segmenter': 'segmenter.Segmenter',
    'monitor': 'monitor.Monitor',
    'lanes': 'lanes.Lanes',
    'glaze': 'glaze.Glaze',
    'unet': 'paper_unet.UNet',
    'espnet': 'paper_segmenters.EspNet',
    'deeplab': 'paper_segmenters.DeepLab',
    'miounet': 'paper_miounet.MiouNet',
    'scnn': 'paper_scnn.Scnn',
}


def load_recipe(name: str) -> type[Recipe]:
    module, _, kind = RECIPES[name].partition('.')
    return getattr(import_module(f'{__name__}.{module}'), kind)
