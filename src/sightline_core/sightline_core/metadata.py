"""Writes what a node needs to know into a network's file. Only training and calibration do this."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import onnx

from sightline_core.files import write_atomically
from sightline_core.network import FORMAT_VERSION, METADATA_KEY


def with_metadata(source: Path, target: Path, **entries: Any) -> None:
    model = onnx.load(source)
    stored = {entry.key: entry.value for entry in model.metadata_props}
    merged = {'version': FORMAT_VERSION, **json.loads(stored.get(METADATA_KEY, '{}')), **entries}
    onnx.helper.set_model_props(model, {**stored, METADATA_KEY: json.dumps(merged)})
    write_atomically(target, model.SerializeToString())
