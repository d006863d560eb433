"""Readers for plain folders of images and labels, and for the reference collection made of them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from sightline_core.decoder import Decoder
from sightline_core.errors import BadFrameError
from sightline_tools.inputs.media import pictures_in, read_packet
from training.data.samples import IGNORE, Label, Sample, Source

HIGHEST_IDS = {'classes': 18, 'ego': 2, 'lines': 1}


def existing(path: Path, wanted_by: Path) -> Path:
    if not path.is_file():
        raise ValueError(f'{path} is missing, and {wanted_by.name} needs it')
    return path


def _read_ids(path: Path) -> np.ndarray:
    try:
        return Decoder().decode_ids(read_packet(path))
    except BadFrameError as error:
        raise ValueError(f'{path}: {error}') from None


def id_map(path: Path) -> Label:
    return partial(_read_ids, path)


def read_lines_txt(path: Path) -> list[np.ndarray]:
    """Read CULane's format: a lane a row, as `x y x y ...`."""
    try:
        rows = (row.split() for row in path.read_text(encoding='utf-8-sig').splitlines())
        return [np.array(row, float).reshape(-1, 2) for row in rows if len(row) >= 4]
    except ValueError:
        raise ValueError(f'{path}: expected a lane on each row, as `x y x y ...`') from None


def read_split(folder: Path) -> list[Sample]:
    """Read `images/` with its label folders, or images that lie beside their `.lines.txt`."""
    samples = []
    for image in pictures_in(folder / 'images' if (folder / 'images').is_dir() else folder):
        paths = {name: folder / name / f'{image.stem}.png' for name in HIGHEST_IDS}
        labels = {name: id_map(path) for name, path in paths.items() if path.exists()}
        if (lanes := image.with_suffix('.lines.txt')).exists():
            labels['lanes'] = partial(read_lines_txt, lanes)
        if (one_mask := folder.parent / f'../{folder.parent.name}.ego.png').exists():
            labels['ego'] = id_map(one_mask)
        samples.append(Sample(image, labels))
    return samples


def _check(sample: Sample, folder: Path) -> None:
    expected = [name for name in HIGHEST_IDS if (folder / name).is_dir()]
    if not (expected or sample.labels):
        raise ValueError(f'{sample.image} has no label: expected classes/, ego/, lines/ or a .lines.txt')
    with Image.open(sample.image) as picture:
        size = picture.size
    for name in expected:
        ids = _read_ids(path := existing(folder / name / f'{sample.image.stem}.png', sample.image))
        if ids.shape[::-1] != size:
            raise ValueError('{} is {}x{}, but its image is {}x{}'.format(path, *ids.shape[::-1], *size))
        if (highest := ids[ids != IGNORE].max(initial=0)) > HIGHEST_IDS[name]:
            raise ValueError(f'{path} holds the id {highest}; {name} takes 0 to {HIGHEST_IDS[name]}, and 255')
        if name == 'ego' and not np.isin(ids, (1, 2)).any() and (ids == IGNORE).mean() > 0.02:
            raise ValueError(f'{path} holds only 0 and 255; the body is 1 here, and 255 means unsure')
    if 'lanes' in sample.labels:
        sample.labels['lanes']()


def read_folder(root: Path, split: str) -> list[Sample]:
    """Read and check `root/split`. A folder with no splits gives the last tenth of its frames to validation."""
    has_splits = (root / 'train').is_dir()
    folder = root / split if has_splits else root
    samples = read_split(folder) if folder.is_dir() else []
    if not has_splits:
        cut = len(samples) - max(len(samples) // 10, 1)
        samples = samples[cut:] if split == 'val' else samples[:cut]
    for sample in samples:
        _check(sample, folder)
    return samples


def read_reference(root: Path, split: str) -> list[Source]:
    """Read the collection that the shipped weights learned from."""
    sources = [
        Source('cityscapes', [replace(sample, aspect=2.0) for sample in read_split(root / 'cityscapes' / split)]),
        *(Source(name, read_split(root / name / split)) for name in ('dashcam', 'fisheye')),
        *(Source(name, read_split(root / 'lanes' / name / split)) for name in ('tusimple', 'culane')),
    ]
    if split == 'train':
        extra = read_split(root / 'dashcam' / 'extra')
        sources.append(Source('dashcam-extra', [replace(sample, coarse=True) for sample in extra]))
    return sources
