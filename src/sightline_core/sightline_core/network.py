"""Runs an ONNX network. Its input size, normalisation and calibration travel inside the file."""

from __future__ import annotations

from functools import lru_cache
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from sightline_core.camera import Size
from sightline_core.errors import SightlineError
from sightline_core.files import check_version, shared_folder
from sightline_core.parameters import NetworkParameters

FORMAT_VERSION = 1
METADATA_KEY = 'sightline'
PROVIDERS = {'cpu': 'CPUExecutionProvider', 'cuda': 'CUDAExecutionProvider', 'tensorrt': 'TensorrtExecutionProvider'}


def shipped_weights(module_file: str, role: str) -> Path:
    return shared_folder(module_file, Path(module_file).parent.name, 'weights') / f'{role}.onnx'


@lru_cache(maxsize=16)
def _session(path: Path, changed_ns: int, provider: str, threads: int) -> Any:
    """Cameras in one process share a session, for as long as its file stays the same."""
    os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    wanted = PROVIDERS[provider]
    missing = SightlineError(f'provider {provider} is not available: it needs onnxruntime-gpu, a GPU and its libraries')
    if wanted not in onnxruntime.get_available_providers():
        raise missing
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads, options.log_severity_level = threads, 1, 4
    options.add_session_config_entry('session.intra_op.allow_spinning', '0')
    providers: list[Any] = (
        [(wanted, {'trt_fp16_enable': True}), PROVIDERS['cuda']] if provider == 'tensorrt' else [wanted]
    )
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers, enable_fallback=0)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise SightlineError(f'{path}: cannot load the network: {" ".join(str(error).split())[:200]}') from None
    if session.get_providers()[0] != wanted:
        raise missing
    session.disable_fallback()
    return session


class Network:
    """Takes `image` as BGR bytes of `size`, and gives its outputs by name."""

    def __init__(self, path: Path | str, role: str, parameters: NetworkParameters | None = None) -> None:
        parameters = parameters or NetworkParameters()
        self.path = Path(path)
        if not self.path.is_file():
            raise SightlineError(f'{self.path}: the weights of the {role} network are missing')
        self._session = _session(self.path, self.path.stat().st_mtime_ns, parameters.provider, parameters.threads)
        self.provider: str = self._session.get_providers()[0]
        stored = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in stored:
            raise SightlineError(f'{self.path}: not exported by Sightline, so its inputs and outputs are unknown')
        self.metadata: dict[str, Any] = json.loads(stored[METADATA_KEY])
        check_version(self.metadata, FORMAT_VERSION, self.path)
        if self.metadata['role'] != role:
            raise SightlineError(f'{self.path}: holds the {self.metadata["role"]} network, not the {role} network')
        self.sizes: dict[str, Size] = {item.name: (item.shape[2], item.shape[1]) for item in self._session.get_inputs()}
        self.size = self.sizes['image']
        self._outputs = [item.name for item in self._session.get_outputs()]

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        outputs = self._session.run(None, {name: values[None] for name, values in inputs.items()})
        return {name: values[0] for name, values in zip(self._outputs, outputs)}
