"""The failure monitor's parameters."""

from __future__ import annotations

from dataclasses import dataclass

from sightline_core.parameters import NetworkParameters, parameter


@dataclass(frozen=True)
class QualityParameters(NetworkParameters):
    segmenter_weights: str = parameter(
        '', 'ONNX file of the built-in segmenter; empty for the shipped one.', is_path=True
    )
    rate_hz: float = parameter(10.0, 'Frames judged each second, at most.', (0.01, 1000))
    threshold: float = parameter(0.5, 'A predicted mIoU under this is a failure.', (0, 1))
    hysteresis: float = parameter(0.05, 'How far above the threshold the score must be to clear the alert.', (0, 1))
    hold_s: float = parameter(0.5, 'How long a failure, or a recovery, must last to change the alert.', (0, 600))
    outside: bool = parameter(False, "Judge the `segmentation` topic. A camera's `segmentation:` key sets it.")
    class_map: str = parameter(
        '', "YAML file of `id: class` for an outside segmenter; empty if it gives Cityscapes' train ids.", is_path=True
    )
    slop_s: float = parameter(0.005, "Largest difference between a frame's stamp and its segmentation's.", (0, 1))
    segmentation_timeout_s: float = parameter(
        2.0, 'Silence of the segmenter that raises `no_segmentation`.', (0.05, 3600)
    )
