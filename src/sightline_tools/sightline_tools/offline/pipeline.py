"""One camera's algorithms, fed message by message."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ego_mask_node import EgoMonitor, EgoParameters
from failure_monitor_node import QualityMonitor, QualityParameters
from lane_deglaze_node import LaneMonitor, LaneParameters
from sightline_core.algorithm import Algorithm
from sightline_core.errors import BadFrameError
from sightline_core.packets import Packet
from sightline_core.parameters import StreamParameters
from sightline_core.stream import Stream
from sightline_tools.inputs import Message
from sightline_tools.inputs.media import pictures_in, read_packet
from sightline_tools.offline.outcome import Outcome
from sightline_tools.vehicle import CameraSetup

PAIRING_FRAMES = 30  # How far apart in a bag a frame and its segmentation may be.


class Intake:
    """Turns a camera's messages into frames. It runs ahead of the algorithms, in the reading thread."""

    def __init__(self, setup: CameraSetup, stills: bool) -> None:
        self._setup, self._stills, self._count = setup, stills, 0
        self.stream = self._new_stream()
        self._heard_s = 0.0

    def _new_stream(self) -> Stream:
        return Stream(StreamParameters(**self._setup.stream), self._setup.topics['image'])

    def notice_silence(self, time_s: float) -> None:
        timeout_s = self.stream.parameters.timeout_s
        if time_s - self._heard_s > timeout_s:
            self.stream.fall_silent(f'no frames on {self._setup.topics["image"]} for {time_s - self._heard_s:.1f} s')

    def take(self, message: Message, time_s: float, can_fall_silent: bool) -> Outcome:
        if self._stills:
            self.stream = self._new_stream()
        elif can_fall_silent:
            self.notice_silence(time_s)
        self._heard_s, packet = time_s, message.content
        stamp_ns = packet.stamp_ns if isinstance(packet, Packet) else message.arrived_ns
        outcome = Outcome(self._setup.name, self._count, stamp_ns, time_s, message.source)
        self._count += 1
        try:
            if isinstance(packet, BadFrameError):
                raise packet
            if (frame := self.stream.accept(packet, time_s)) and frame.working.size:
                outcome.frame = frame
        except BadFrameError as error:
            self.stream.reject(error)
        outcome.alerts = self.stream.alerts.take_changes()
        return outcome


class Pipeline:
    """Holds each outcome back until nothing more can be added to it: its segmentation, or the input's end."""

    def __init__(self, setup: CameraSetup, reference: Path | None, labels: Path | None, stills: bool) -> None:
        self._setup, self._reference, self._stills = setup, reference, stills
        self._label_files = None if labels is None else {path.stem: path for path in pictures_in(labels)}
        self._held: deque[Outcome] = deque()
        self._early_labels: deque[Packet] = deque(maxlen=PAIRING_FRAMES)
        self._beside = ThreadPoolExecutor(1)  # Quality needs nothing from the other two.
        self._start()

    def _start(self) -> None:
        nodes = self._setup.nodes
        self.ego = EgoMonitor(EgoParameters(**nodes['ego']), self._reference) if 'ego' in nodes else None
        self.quality = QualityMonitor(QualityParameters(**nodes['quality'])) if 'quality' in nodes else None
        self.lanes = LaneMonitor(LaneParameters(**nodes['lanes'])) if 'lanes' in nodes else None
        self.algorithms: list[Algorithm[Any]] = [found for found in (self.ego, self.quality, self.lanes) if found]

    def _collect_alerts(self, outcome: Outcome) -> None:
        for algorithm in self.algorithms:
            outcome.alerts += algorithm.alerts.take_changes()

    def process(self, outcome: Outcome) -> Iterator[Outcome]:
        if self._stills:
            self._start()
        frame = outcome.frame
        judging = self.quality and self._beside.submit(self._judge, self.quality, outcome)
        if self.ego and (result := self.ego.process(frame) if frame else self.ego.lose_sight()):
            outcome.ego, outcome.alignment = result.ego, result.alignment
            if result.ego and self.lanes:
                self.lanes.ego_mask = result.ego.mask
        if self.lanes:
            outcome.lanes = self.lanes.process(frame) if frame else self.lanes.lose_sight()
        if judging:
            judging.result()
        self._collect_alerts(outcome)
        self._held.append(outcome)
        if len(self._held) > (PAIRING_FRAMES if 'segmentation' in self._setup.topics else 1):
            yield self._held.popleft()

    def _judge(self, monitor: QualityMonitor, outcome: Outcome) -> None:
        if outcome.frame is None:
            outcome.quality = monitor.lose_sight()
        elif self._label_files is None:
            outcome.quality = monitor.process(outcome.frame)
            for labels in self._early_labels:
                if self._pair(outcome, labels):
                    self._early_labels.remove(labels)
                    break
        elif outcome.name in self._label_files:
            outcome.quality = monitor.process_pair(outcome.frame, read_packet(self._label_files[outcome.name]))
        else:
            outcome.quality = monitor.miss_segmentation(f'the segmentation folder has no picture named {outcome.name}')

    def _pair(self, outcome: Outcome, labels: Packet) -> bool:
        monitor = self.quality
        if not (
            monitor and outcome.frame and abs(outcome.stamp_ns - labels.stamp_ns) <= monitor.parameters.slop_s * 1e9
        ):
            return False
        outcome.quality = monitor.process_pair(outcome.frame, labels) or outcome.quality
        return True

    def add_labels(self, labels: Packet) -> None:
        if any(self._pair(outcome, labels) for outcome in reversed(self._held)):
            self._collect_alerts(self._held[-1])
        else:
            self._early_labels.append(labels)

    def finish(self, intake: Intake) -> Iterator[Outcome]:
        """The end of the input counts as shutdown."""
        alerts = intake.stream.alerts.take_changes()
        if self._held:
            last = self._held[-1]
            last.alerts += alerts
            last.ego = self.ego.refresh() if self.ego else None
        yield from self._held
