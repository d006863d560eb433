"""onnxruntime's sessions: on which processor a network runs, and in how many bits."""

from __future__ import annotations

import base64
import os
from pathlib import Path
import threading
from typing import Any
import zlib

import numpy as np

from sightline_core.errors import SightlineError

INT8_KEY = 'sightline_int8'
PROVIDERS = {'cpu': 'CPUExecutionProvider', 'cuda': 'CUDAExecutionProvider', 'tensorrt': 'TensorrtExecutionProvider'}
HALF_OPERATORS = {'Conv', 'BatchNormalization', 'Relu', 'Add', 'Resize'}  # Sums and logarithms keep their 32 bits.


def _runtime() -> Any:
    os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _in_float16(path: Path) -> bytes:
    import onnx
    from onnxruntime.transformers.float16 import convert_float_to_float16

    model = onnx.load(path)
    kept = list({node.op_type for node in model.graph.node} - HALF_OPERATORS)
    return bytes(convert_float_to_float16(model, keep_io_types=True, op_block_list=kept).SerializeToString())


class Session:
    """One network, ready to run. Any thread may call it."""

    def __init__(self, path: Path, provider: str, reduced: bool, threads: int) -> None:
        self._path, self._threads, self._name = path, threads, provider
        self.provider = PROVIDERS[provider]
        if self.provider not in _runtime().get_available_providers():
            raise self._missing()
        self.stored: dict[str, str] = dict(self._open(str(path), None).get_modelmeta().custom_metadata_map)
        int8 = self.stored.pop(INT8_KEY, '')
        model: str | bytes = str(path)
        self.precision = 'float32'
        if reduced and provider != 'cpu':
            model, self.precision = _in_float16(path) if provider == 'cuda' else model, 'float16'
        elif reduced and int8:
            model, self.precision = zlib.decompress(base64.b64decode(int8)), 'int8'
        self._session = self._open(model, self._providers(reduced))
        if self._session.get_providers()[0] != self.provider:
            raise self._missing()
        self._session.disable_fallback()
        self.shapes: dict[str, list[int]] = {item.name: item.shape for item in self._session.get_inputs()}
        self._outputs: list[str] = [item.name for item in self._session.get_outputs()]

    def _providers(self, reduced: bool) -> list[Any]:
        if self._name == 'tensorrt':
            return [(self.provider, {'trt_fp16_enable': reduced}), PROVIDERS['cuda']]
        return [self.provider]

    def _missing(self) -> SightlineError:
        return SightlineError(
            f'provider {self._name} is not available: it needs onnxruntime-gpu, a GPU and its libraries'
        )

    def _open(self, model: str | bytes, providers: list[Any] | None) -> Any:
        """With no providers, the session is only good for reading what the file holds."""
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads, options.log_severity_level = self._threads, 1, 4
        options.add_session_config_entry('session.intra_op.allow_spinning', '0')
        if providers is None:
            options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        try:
            return runtime.InferenceSession(model, options, providers or [PROVIDERS['cpu']], enable_fallback=0)
        except Exception as error:  # onnxruntime's errors share no narrower base.
            why = ' '.join(str(error).split())[:200]
            raise SightlineError(f'{self._path}: cannot load the network: {why}') from None

    def run(self, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return dict(zip(self._outputs, self._session.run(None, inputs)))


class CudaSession(Session):
    """Replays a CUDA graph, since launching a small network's kernels takes longer than running them.

    A graph works on fixed buffers, and nothing else may use the GPU while one is recorded. So calls take turns.
    """

    _turn = threading.Lock()

    def __init__(self, path: Path, provider: str, reduced: bool, threads: int) -> None:
        with self._turn:
            super().__init__(path, provider, reduced, threads)
            self._binding, self._buffers = self._session.io_binding(), {}
            for item in (*self._session.get_inputs(), *self._session.get_outputs()):
                kind = {'tensor(uint8)': np.uint8, 'tensor(float)': np.float32}[item.type]
                self._buffers[item.name] = _runtime().OrtValue.ortvalue_from_shape_and_type(item.shape, kind, 'cuda')
                bind = (
                    self._binding.bind_ortvalue_input
                    if item.name in self.shapes
                    else self._binding.bind_ortvalue_output
                )
                bind(item.name, self._buffers[item.name])

    def _providers(self, reduced: bool) -> list[Any]:
        return [(self.provider, {'enable_cuda_graph': True})]

    def run(self, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        with self._turn:
            for name, values in inputs.items():
                self._buffers[name].update_inplace(np.ascontiguousarray(values))
            self._session.run_with_iobinding(self._binding)
            return {name: self._buffers[name].numpy() for name in self._outputs}
