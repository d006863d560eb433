"""How much of made-up glaze the glaze network explains in single frames."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from sightline_core.frame import resize
from sightline_core.network import Network
from training.data.glaze import add_glaze
from training.data.samples import load, Source

FRAMES_PER_SOURCE = 60


def evaluate(exported: Path, sources: Sequence[Source]) -> dict[str, float]:
    network, rng = Network(exported, 'glaze'), np.random.default_rng(0)
    before, after, harm = [], [], []
    for sample in (sample for source in sources for sample in source.samples[:FRAMES_PER_SOURCE]):
        clean = resize(load(sample).image, network.size)
        glazed = add_glaze(clean, rng)
        added = glazed.astype(np.float32) - clean
        before.append(np.mean(added**2))
        after.append(np.mean((added - cv2.resize(network(image=glazed)['light'], network.size)) ** 2))
        harm.append(np.mean(network(image=clean)['light'] ** 2))
    gain_db = float(10 * np.log10(np.mean(before) / (np.mean(after) + np.mean(harm))))
    return {'score': gain_db, 'levels taken from clean frames': float(np.sqrt(np.mean(harm)))}
