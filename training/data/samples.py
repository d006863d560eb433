"""Labelled frames: where they lie, and what they hold once loaded."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
import zlib

import cv2
import numpy as np

T = TypeVar('T')
IGNORE = 255
SCENE, BODY, BORDER = 0, 1, 2
TRAINING_WIDTH_PX = 832  # Wider frames are shrunk as they load: no network here takes more.
CACHED_FRAMES = 6500

Label = Callable[[], Any]


@dataclass(frozen=True, eq=False)
class Sample:
    """One frame on disk. `labels` maps `classes`, `ego`, `lines` or `lanes` to a function that reads it."""

    image: Path
    labels: Mapping[str, Label]
    aspect: float | None = None  # Width over height of the real picture, when the file is squeezed.
    coarse: bool = False  # Its `classes` lack the small classes.

    @property
    def held_out(self) -> bool:
        """Whether segmenters leave this frame alone, so that the monitor can learn from their honest errors."""
        return not self.coarse and zlib.crc32(self.image.stem.encode()) % 5 == 0


@dataclass(frozen=True)
class Source:
    """The frames of one split of one data set."""

    name: str
    samples: Sequence[Sample]

    def where(self, keep: Callable[[Sample], bool]) -> Source:
        return replace(self, samples=[sample for sample in self.samples if keep(sample)])


@dataclass(frozen=True)
class Labelled:
    """A BGR picture with label maps of its size, and lanes as (n, 2) pixel points."""

    image: np.ndarray
    maps: Mapping[str, np.ndarray] = field(default_factory=dict)
    lanes: Sequence[np.ndarray] | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def resized(self, size: tuple[int, int]) -> Labelled:
        if size == self.size:
            return self
        scale = np.divide(size, self.size)
        return Labelled(
            cv2.resize(self.image, size, interpolation=cv2.INTER_AREA if scale.max() < 1 else cv2.INTER_LINEAR),
            {name: cv2.resize(ids, size, interpolation=cv2.INTER_NEAREST_EXACT) for name, ids in self.maps.items()},
            None if self.lanes is None else [(lane + 0.5) * scale - 0.5 for lane in self.lanes],
        )


def read_picture(path: Path) -> np.ndarray:
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if picture is None:
        raise ValueError(f'{path} is not a picture')
    return picture


def load(sample: Sample) -> Labelled:
    """Read a sample at its real size and shape."""
    labels = {name: read() for name, read in sample.labels.items()}
    lanes = labels.pop('lanes', None)
    frame = Labelled(read_picture(sample.image), labels, lanes)
    for name, ids in labels.items():
        if ids.shape[::-1] != frame.size:
            raise ValueError(f'the {name} label of {sample.image} has another size than the image')
    if sample.aspect:
        frame = frame.resized((round(frame.size[1] * sample.aspect), frame.size[1]))
    return frame


@lru_cache(maxsize=CACHED_FRAMES)
def load_small(sample: Sample) -> Labelled:
    """Read a sample for training, and keep it in memory."""
    frame = load(sample)
    width, height = frame.size
    if width <= TRAINING_WIDTH_PX:
        return frame
    return frame.resized((TRAINING_WIDTH_PX, round(height * TRAINING_WIDTH_PX / width)))


def having(sources: Sequence[Source], *labels: str) -> list[Source]:
    """Keep the samples that have any of these labels, and the sources that still have samples."""
    kept = [source.where(lambda sample: any(label in sample.labels for label in labels)) for source in sources]
    return [source for source in kept if source.samples]


def pick(items: Sequence[T], rng: np.random.Generator) -> T:
    return items[int(rng.integers(len(items)))]


def draw(sources: Sequence[Source], rng: np.random.Generator, evenness: float = 0.5) -> Sample:
    """Pick a sample. At evenness 0 every frame is equally likely, at 1 every source is."""
    if not sources:
        raise ValueError('none of the data has the labels that this recipe learns from')
    weights = np.array([len(source.samples) for source in sources]) ** (1.0 - evenness)
    samples = sources[rng.choice(len(sources), p=weights / weights.sum())].samples
    return pick(samples, rng)
