"""Writes what a node needs to know into a network's file. Only training and calibration do this."""

from __future__ import annotations

import base64
from collections.abc import Callable
import json
from pathlib import Path
from typing import Any
import zlib

import onnx

from sightline_core.files import write_atomically
from sightline_core.network import FORMAT_VERSION, METADATA_KEY
from sightline_core.sessions import INT8_KEY


def _rewrite(source: Path, target: Path, key: str, change: Callable[[str], str]) -> None:
    model = onnx.load(source)
    stored = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, {**stored, key: change(stored.get(key, '{}'))})
    write_atomically(target, model.SerializeToString())


def with_metadata(source: Path, target: Path, **entries: Any) -> None:
    _rewrite(
        source, target, METADATA_KEY, lambda old: json.dumps({'version': FORMAT_VERSION, **json.loads(old), **entries})
    )


def with_int8(path: Path, copy: bytes) -> None:
    """Store the network's 8-bit copy inside its file, so that the two cannot part."""
    _rewrite(path, path, INT8_KEY, lambda old: base64.b64encode(zlib.compress(copy)).decode())
