"""From `--data` to checked sources."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from sightline_core.errors import unknown
from training.data import folders, published
from training.data.samples import Sample, Source

READERS: dict[str, Callable[[Path, str], list[Sample]]] = {
    'folder': folders.read_folder,
    'cityscapes': published.cityscapes,
    'bdd100k': published.bdd100k,
    'comma10k': published.comma10k,
    'woodscape': published.woodscape,
    'culane': published.culane,
    'tusimple': published.tusimple,
}
NAMES = (*READERS, 'reference')


def read_sources(specs: Sequence[str], split: str, without: Sequence[str] = ()) -> list[Source]:
    """Each spec is `READER:PATH`, or the path of a plain folder."""
    sources = []
    for spec in specs:
        reader, _, path = ('folder', '', spec) if ':' not in spec or Path(spec).exists() else spec.partition(':')
        if reader not in NAMES:
            raise ValueError(unknown('reader', reader, NAMES))
        if not (root := Path(path).expanduser()).is_dir():
            raise ValueError(f'{root}: no such folder')
        if reader == 'reference':
            found = folders.read_reference(root, split)
        else:
            found = [Source(root.absolute().name, READERS[reader](root, split))]
        if split == 'train' and not any(source.samples for source in found):
            raise ValueError(f'{root}: no training frames in the layout of the reader `{reader}`')
        sources += [source for source in found if source.name not in without]
    return sources
