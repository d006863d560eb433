"""The quality algorithm: segment a frame, or take an outside segmentation, and judge it."""

from __future__ import annotations

from dataclasses import dataclass, field
import math

import cv2
import numpy as np

from failure_monitor_node.calibration import Calibration
from failure_monitor_node.classes import COUNT, LEAST_SHARE, read_class_map, resize_ids
from failure_monitor_node.parameters import QualityParameters
from sightline_core.alerts import Hold
from sightline_core.algorithm import Algorithm
from sightline_core.camera import Size
from sightline_core.decoder import Decoder
from sightline_core.errors import BadFrameError
from sightline_core.frame import Frame, resize
from sightline_core.packets import Packet
from sightline_core.schedule import Schedule

LEAST_LABELLED = 0.2  # Of the pixels: a segmentation that says less has failed, however right it is.
LEAST_CONTRAST = 2.5  # Standard deviation of a thumbnail, in grey levels.
MOST_OF_ONE_CLASS = 0.995


@dataclass(frozen=True)
class Quality:
    """NaN marks what the network does not give, and classes that are not in the frame."""

    miou: float
    low: float
    high: float
    failure: bool
    class_iou: list[float]
    ids: np.ndarray | None = field(default=None, repr=False)
    errors: np.ndarray | None = field(default=None, repr=False)

    def segmentation(self, size: Size) -> np.ndarray | None:
        return None if self.ids is None else resize_ids(self.ids, size)

    def error_map(self, size: Size) -> np.ndarray | None:
        return None if self.errors is None else cv2.resize(cv2.convertScaleAbs(self.errors, alpha=255), size)


class QualityMonitor(Algorithm[Quality]):
    """In outside mode `process` only watches for silence, and `process_pair` judges."""

    def __init__(self, parameters: QualityParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters = parameters or QualityParameters()
        self.network = self.open_network('monitor', parameters.weights, parameters)
        self.calibration = Calibration(**self.network.metadata.get('calibration', {}))
        if not parameters.outside:
            self._segmenter = self.open_network('segmenter', parameters.segmenter_weights, parameters)
        self._table = read_class_map(parameters.class_map)
        self._schedule = Schedule(1 / parameters.rate_hz)
        self._failing, self._recovered = Hold(parameters.hold_s), Hold(parameters.hold_s)
        self._unpaired = Hold(parameters.segmentation_timeout_s)

    def lose_sight(self) -> Quality:
        self._recovered.update(False, 0.0)
        return Quality(math.nan, math.nan, math.nan, True, [math.nan] * COUNT)

    def idle_s(self, time_s: float) -> float:
        return 0.0 if self.parameters.outside else self._schedule.left_s(time_s)

    def process(self, frame: Frame) -> Quality | None:
        if not self.parameters.outside:
            if not self._schedule.due(frame.time_s):
                return None
            ids = self._segmenter(image=frame.resized(self._segmenter.size))['classes']
            return self._watch(self.judge(frame, ids), frame.time_s)
        if not (self._unpaired.update(True, frame.time_s) and self._schedule.due(frame.time_s)):
            return None
        timeout_s = self.parameters.segmentation_timeout_s
        return self.miss_segmentation(f"no segmentation with a frame's stamp for {timeout_s:g} s")

    def process_pair(self, frame: Frame, labels: np.ndarray | Packet) -> Quality | None:
        """Judge an outside segmenter's ids for this frame, at any size."""
        self._unpaired.update(False, frame.time_s)
        if not self._schedule.due(frame.time_s):
            return None
        try:
            ids = Decoder().decode_ids(labels) if isinstance(labels, Packet) else labels
        except BadFrameError as error:
            return self.miss_segmentation(f'the segmentation cannot be read: {error}')
        self.alerts.clear('no_segmentation', 'segmentations arrive again')
        return self._watch(self.judge(frame, self._table.take(ids, mode='wrap')), frame.time_s)

    def miss_segmentation(self, why: str) -> Quality:
        self.alerts.raise_('no_segmentation', why)
        return self.lose_sight()

    def judge(self, frame: Frame, ids: np.ndarray) -> Quality:
        """Score train ids against one frame, with no schedule and no alert."""
        picture, labels = frame.resized(self.network.size), resize_ids(ids, self.network.sizes['labels'])
        shares = np.bincount(labels.ravel(), minlength=COUNT)[:COUNT] / labels.size
        blank = resize(picture, (32, 24)).std((0, 1)).max() < LEAST_CONTRAST
        if blank or shares.sum() < LEAST_LABELLED or shares.max() > MOST_OF_ONE_CLASS * shares.sum():
            return Quality(0.0, 0.0, 0.0, True, [math.nan] * COUNT, ids, np.ones((2, 2), np.float32))
        output = self.network(image=picture, labels=labels)
        miou, low, high = self.calibration.apply(float(output['miou']), *output.get('interval', (math.nan, math.nan)))
        class_iou = np.full(COUNT, np.nan)
        if 'class_iou' in output:
            present = np.maximum(shares / shares.sum(), output['class_share']) >= LEAST_SHARE
            class_iou[present] = output['class_iou'][present]
        failure = not miou >= self.parameters.threshold
        return Quality(miou, low, high, failure, class_iou.tolist(), ids, output.get('errors'))

    def _watch(self, quality: Quality, time_s: float) -> Quality:
        threshold = self.parameters.threshold
        if self._failing.update(quality.failure, time_s):
            self.alerts.raise_('segmentation_failure', f'predicted mIoU {quality.miou:.2f} is under {threshold:g}')
        if self._recovered.update(quality.miou >= min(threshold + self.parameters.hysteresis, 1), time_s):
            self.alerts.clear('segmentation_failure', f'predicted mIoU is back at {quality.miou:.2f}')
        return quality
