"""Bags, videos and pictures, read without ROS."""

from __future__ import annotations

from pathlib import Path

from sightline_core.errors import SightlineError
from sightline_tools.inputs.base import Input, Message
from sightline_tools.inputs.media import PICTURE_SUFFIXES, Pictures, pictures_in, Video

__all__ = ['Input', 'Message', 'open_input']
BAG_SUFFIXES = ('.mcap', '.db3', '.bag', '.mcap.zstd', '.db3.zstd')


def open_input(path: Path, fps: float | None = None) -> Input:
    """`fps` stamps a folder's pictures, and overrides a video's own rate."""
    if not path.exists():
        raise SightlineError(f'{path}: no such file or folder')
    if fps is not None and not 0.001 <= fps <= 10000:
        raise SightlineError(f'--fps {fps:g} is outside 0.001 to 10000')
    files = [file for file in path.iterdir() if not file.name.startswith('.')] if path.is_dir() else [path]
    if bags := [file for file in files if file.name.lower().endswith(BAG_SUFFIXES)]:
        from sightline_tools.inputs.bags import Bag

        return Bag(path, bags)
    if path.is_dir():
        return Pictures(path, pictures_in(path), fps)
    return Pictures(path, [path], fps) if path.suffix.lower() in PICTURE_SUFFIXES else Video(path, fps)
