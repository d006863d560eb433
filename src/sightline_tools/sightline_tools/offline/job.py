"""One input and one vehicle, run to the end. No frame is dropped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ego_mask_node.store import reference_path
from sightline_core.errors import SightlineError
from sightline_core.packets import Packet
from sightline_tools.inputs import Message, open_input
from sightline_tools.inputs.base import CAMERA_INFO, TRANSFORMS
from sightline_tools.inputs.cameras import image_topics, vehicle_for
from sightline_tools.offline.outcome import Outcome
from sightline_tools.offline.pipeline import Intake, Pipeline
from sightline_tools.offline.prefetch import prefetched
from sightline_tools.vehicle import adjusted

STATIC_TRANSFORMS = '/tf_static'


@dataclass(frozen=True)
class Options:
    """The flags of `sightline run` that change its results."""

    vehicle: str | None = None
    only: str | None = None
    settings: Sequence[str] = ()
    fps: float | None = None
    stills: bool = False
    segmentation: Path | None = None
    state: Path | None = None


class Job:
    """Building it checks the input, the vehicle and the weights. Iterating it gives each frame's outcome."""

    def __init__(self, path: Path, options: Options | None = None) -> None:
        options = options or Options()
        self.source = open_input(path, options.fps)
        vehicle = adjusted(vehicle_for(self.source, options.vehicle), options.only, options.settings)
        if options.segmentation:
            if not options.segmentation.is_dir():
                raise SightlineError(f'--segmentation {options.segmentation}: no such folder')
            if sum('quality' in camera.nodes for camera in vehicle.cameras) != 1:
                raise SightlineError('--segmentation needs exactly one camera that runs the quality node')
            vehicle = replace(vehicle, cameras=[camera.judging_outside() for camera in vehicle.cameras])
        self.vehicle, self.cameras = vehicle, {camera.name: camera for camera in vehicle.cameras}
        self._intakes = {name: Intake(camera, options.stills) for name, camera in self.cameras.items()}
        self._pipelines = {}
        for name, camera in self.cameras.items():
            stored = reference_path(options.state, vehicle.name, name) if options.state and not options.stills else None
            self._pipelines[name] = Pipeline(camera, stored, options.segmentation, options.stills)
        self._end_s = 0.0

    @property
    def frame_count(self) -> int:
        topics = self.source.topics
        return sum(topics[c.topics['image']].count for c in self.cameras.values() if c.topics['image'] in topics)

    @property
    def weights(self) -> dict[str, Path]:
        """Return the file of each network, by camera and role."""
        return {
            f'{name}.{network.metadata["role"]}': network.path
            for name, pipeline in self._pipelines.items()
            for algorithm in pipeline.algorithms
            for network in algorithm.networks
        }

    @property
    def topics(self) -> set[str]:
        """Return the input's topics that the vehicle uses."""
        found, images = self.source.topics, image_topics(self.source)
        wanted = (
            {STATIC_TRANSFORMS} if STATIC_TRANSFORMS in found and found[STATIC_TRANSFORMS].kind == TRANSFORMS else set()
        )
        for role, topic in (item for camera in self.cameras.values() for item in camera.topics.items()):
            if topic in found and (found[topic].kind == CAMERA_INFO if role == 'camera_info' else topic in images):
                wanted.add(topic)
        return wanted

    def frames(self) -> Iterator[tuple[str, Outcome | Message]]:
        """Yield each camera's frames with no results yet, among the other messages that its algorithms need."""
        start_ns = None
        for message in self.source.messages(self.topics):
            start_ns = message.arrived_ns if start_ns is None and message.topic != STATIC_TRANSFORMS else start_ns
            self._end_s = 0.0 if start_ns is None else (message.arrived_ns - start_ns) / 1e9
            for name, camera in self.cameras.items():
                if message.topic == camera.topics['image']:
                    yield name, self._intakes[name].take(message, self._end_s, self.source.has_topics)
                elif message.topic == camera.topics.get('camera_info'):
                    self._intakes[name].stream.set_camera_info(message.content)
                elif message.topic in (camera.topics.get('segmentation'), STATIC_TRANSFORMS):
                    yield name, message

    def __iter__(self) -> Iterator[Outcome]:
        for name, item in prefetched(self.frames()):
            pipeline = self._pipelines[name]
            if isinstance(item, Outcome):
                yield from pipeline.process(item)
            elif isinstance(item.content, Packet):
                pipeline.add_labels(item.content)
            elif item.topic == STATIC_TRANSFORMS and pipeline.lanes:
                pipeline.lanes.transforms.add(item.content)
        for name, pipeline in self._pipelines.items():
            self._intakes[name].notice_silence(self._end_s)
            yield from pipeline.finish(self._intakes[name])
