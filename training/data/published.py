"""Readers for data sets in their published layouts. Each takes the root folder, and 'train' or 'val'."""

from __future__ import annotations

from functools import partial
import json
from pathlib import Path
import zlib

import cv2
import numpy as np

from training.data.folders import existing, id_map, read_lines_txt
from training.data.samples import BODY, BORDER, IGNORE, Label, read_picture, Sample, SCENE

# Cityscapes' label ids in the order of their train ids; then its ego vehicle and its rectification border.
CITYSCAPES_IDS = (7, 8, 11, 12, 13, 17, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 31, 32, 33)
CITYSCAPES_EGO = {1: BODY, 2: BORDER, 3: IGNORE}
COMMA_MY_CAR_BGR, COMMA_LINES_BGR = (255, 0, 204), (0, 0, 255)


def _mapped(path: Path, table: dict[int, int], otherwise: int) -> np.ndarray:
    return np.array([table.get(value, otherwise) for value in range(256)], np.uint8)[id_map(path)()]


def cityscapes(root: Path, split: str) -> list[Sample]:
    samples, train_ids = [], {label_id: train_id for train_id, label_id in enumerate(CITYSCAPES_IDS)}
    for image in sorted((root / 'leftImg8bit' / split).glob('*/*_leftImg8bit.png')):
        name = image.name.replace('leftImg8bit', 'gtFine_labelIds')
        path = existing(root / 'gtFine' / split / image.parent.name / name, image)
        labels = {
            'classes': partial(_mapped, path, train_ids, IGNORE),
            'ego': partial(_mapped, path, CITYSCAPES_EGO, SCENE),
        }
        samples.append(Sample(image, labels))
    return samples


def bdd100k(root: Path, split: str) -> list[Sample]:
    masks = root / 'labels' / 'sem_seg' / 'masks' / split
    images = sorted((root / 'images' / '10k' / split).glob('*.jpg'))
    return [Sample(image, {'classes': id_map(existing(masks / f'{image.stem}.png', image))}) for image in images]


def _coloured(path: Path, bgr: tuple[int, int, int]) -> np.ndarray:
    return (read_picture(path) == bgr).all(2).astype(np.uint8)


def comma10k(root: Path, split: str) -> list[Sample]:
    """Its road cameras: `imgs` and the wide `imgs2`. By its convention, names that end in 9 are for validation."""
    samples = []
    for suffix in ('', '2'):
        for image in sorted((root / f'imgs{suffix}').glob('*.png')):
            if image.stem.endswith('9') == (split == 'val'):
                mask = existing(root / f'masks{suffix}' / image.name, image)
                labels = {
                    'ego': partial(_coloured, mask, COMMA_MY_CAR_BGR),
                    'lines': partial(_coloured, mask, COMMA_LINES_BGR),
                }
                samples.append(Sample(image, labels))
    return samples


def _woodscape_ego(path: Path) -> np.ndarray:
    (entry,) = json.loads(path.read_bytes()).values()
    mask = np.zeros((entry['image_height'], entry['image_width']), np.uint8)
    for instance in entry['annotation']:
        if 'ego_vehicle' in instance['tags']:
            cv2.fillPoly(mask, [np.round(instance['segmentation']).astype(np.int32)], (BODY,))
    return mask


def woodscape(root: Path, split: str) -> list[Sample]:
    """It publishes no split, so a tenth of the frames, chosen by name, are for validation."""
    return [
        Sample(
            image,
            {'ego': partial(_woodscape_ego, existing(root / 'instance_annotations' / f'{image.stem}.json', image))},
        )
        for image in sorted((root / 'rgb_images').glob('*.png'))
        if (zlib.crc32(image.stem.encode()) % 10 == 0) == (split == 'val')
    ]


def culane(root: Path, split: str) -> list[Sample]:
    listed = root / 'list' / f'{split}.txt'
    images = [existing(root / line.lstrip('/'), listed) for line in listed.read_text(encoding='utf-8-sig').split()]
    return [Sample(i, {'lanes': partial(read_lines_txt, existing(i.with_suffix('.lines.txt'), i))}) for i in images]


def tusimple(root: Path, split: str) -> list[Sample]:
    """As is usual, the frames of label_data_0531.json are for validation."""
    samples = []
    for path in sorted(root.glob('label_data_*.json')):
        if ('0531' in path.name) == (split == 'val'):
            for entry in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
                lanes = [
                    np.array([p for p in zip(lane, entry['h_samples']) if p[0] >= 0], float) for lane in entry['lanes']
                ]
                labels: dict[str, Label] = {'lanes': partial(list, [lane for lane in lanes if len(lane) > 1])}
                samples.append(Sample(existing(root / entry['raw_file'], path), labels))
    return samples
