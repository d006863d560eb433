"""Runs an ONNX network. Its input size, normalisation and calibration travel inside the file."""

from __future__ import annotations

from functools import lru_cache
import json
from pathlib import Path
from typing import Any

import numpy as np

from sightline_core.camera import Size
from sightline_core.errors import SightlineError
from sightline_core.files import check_version, shared_folder
from sightline_core.parameters import NetworkParameters
from sightline_core.sessions import CudaSession, Session

FORMAT_VERSION = 1
METADATA_KEY = 'sightline'


def shipped_weights(module_file: str, role: str) -> Path:
    return shared_folder(module_file, Path(module_file).parent.name, 'weights') / f'{role}.onnx'


@lru_cache(maxsize=16)
def _session(path: Path, changed_ns: int, provider: str, precision: str, threads: int) -> Session:
    """Cameras in one process share a session, for as long as its file stays the same."""
    return (CudaSession if provider == 'cuda' else Session)(path, provider, precision == 'auto', threads)


class Network:
    """Takes `image` as BGR bytes of `size`, and gives its outputs by name."""

    def __init__(self, path: Path | str, role: str, parameters: NetworkParameters | None = None) -> None:
        parameters = parameters or NetworkParameters()
        self.path = Path(path)
        if not self.path.is_file():
            raise SightlineError(f'{self.path}: the weights of the {role} network are missing')
        changed_ns = self.path.stat().st_mtime_ns
        self._session = _session(self.path, changed_ns, parameters.provider, parameters.precision, parameters.threads)
        self.provider, self.precision, stored = self._session.provider, self._session.precision, self._session.stored
        if METADATA_KEY not in stored:
            raise SightlineError(f'{self.path}: not exported by Sightline, so its inputs and outputs are unknown')
        self.metadata: dict[str, Any] = json.loads(stored[METADATA_KEY])
        check_version(self.metadata, FORMAT_VERSION, self.path)
        if self.metadata['role'] != role:
            raise SightlineError(f'{self.path}: holds the {self.metadata["role"]} network, not the {role} network')
        self.sizes: dict[str, Size] = {name: (shape[2], shape[1]) for name, shape in self._session.shapes.items()}
        self.size = self.sizes['image']

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        outputs = self._session.run({name: values[None] for name, values in inputs.items()})
        return {name: values[0] for name, values in outputs.items()}
