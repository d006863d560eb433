"""A bag as it comes: split, compressed, cut short, with or without its metadata.yaml."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
import shutil
import tempfile
from typing import Any
import weakref

import zstandard

from sightline_core.errors import BadFrameError, SightlineError
from sightline_core.files import read_yaml
from sightline_core.packets import COMPRESSED_IMAGE, IMAGE, parse_packet
from sightline_tools.inputs.base import Input, Message, natural_key, Topic
from sightline_tools.inputs.ros1 import Ros1
from sightline_tools.inputs.storage import Mcap, Sqlite, Storage

ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'
MAX_MESSAGE_BYTES = 512 << 20
STORAGES = {'.mcap': Mcap, '.db3': Sqlite, '.bag': Ros1}


@cache
def typestore(ros1: bool = False) -> Any:
    from rosbags.typesys import get_types_from_msg, get_typestore, Stores

    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    if 'tf2_msgs/msg/TFMessage' not in store.types:
        store.register(get_types_from_msg('geometry_msgs/TransformStamped[] transforms', 'tf2_msgs/msg/TFMessage'))
    return store


def _content(data: Any, kind: str, ros1: bool) -> Any:
    if data[:4] == ZSTD_MAGIC:  # rosbag2's compression of single messages.
        data = zstandard.ZstdDecompressor().stream_reader(data).read(MAX_MESSAGE_BYTES)
    if kind in (IMAGE, COMPRESSED_IMAGE):
        return parse_packet(data, kind, ros1)
    return typestore(True).deserialize_ros1(data, kind) if ros1 else typestore().deserialize_cdr(data, kind)


class Bag(Input):
    has_topics = True

    def __init__(self, path: Path, files: list[Path]) -> None:
        super().__init__(path)
        plain = {file.name for file in files}
        files = [file for file in files if not (file.suffix == '.zstd' and file.stem in plain)]
        self._storages = [self._open(file) for file in sorted(files, key=natural_key)]
        for storage in self._storages:
            for name, topic in storage.topics.items():
                self.topics[name] = Topic(topic.kind, topic.count + self.topics.get(name, Topic('', 0)).count)
            if not storage.whole:
                count = sum(topic.count for topic in storage.topics.values())
                self.note(f'{storage.path.name} is cut short or damaged: read the {count} messages before that')
        if not self.topics:
            raise SightlineError(f'{path}: no message can be read; it is empty, damaged or not a bag')
        with suppress(SightlineError, KeyError, TypeError):  # The files say all that is needed but this.
            for listed in read_yaml(path / 'metadata.yaml')['rosbag2_bagfile_information']['relative_file_paths']:
                if not {Path(listed).name, Path(listed).stem} & plain:
                    self.note(f'{Path(listed).name} is missing from the bag: read the other files')

    def _open(self, file: Path) -> Storage:
        if file.suffix.lower() == '.zstd':
            folder = tempfile.mkdtemp(prefix='sightline-')
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            packed, file = file, Path(folder, file.stem)
            with packed.open('rb') as source, file.open('wb') as target, suppress(zstandard.ZstdError):
                zstandard.ZstdDecompressor().copy_stream(source, target)
        return STORAGES[file.suffix.lower()](file)

    def _messages_of(self, storage: Storage, topics: Collection[str]) -> Iterator[Message]:
        for topic, kind, arrived_ns, data in storage.records(topics):
            try:
                content = _content(data, kind, storage.ros1)
            except Exception as error:  # rosbags and zstandard have no common base.
                if kind not in (IMAGE, COMPRESSED_IMAGE):
                    self.note(f'{topic}: skipped messages that cannot be read')
                    continue
                content = BadFrameError(str(error))
            yield Message(topic, arrived_ns, content)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        for storage in self._storages:
            count = 0
            try:
                for message in self._messages_of(storage, topics):
                    count += 1
                    yield message
            except Exception:  # The damage begins here.
                if storage.whole:
                    self.note(f'{storage.path.name} is damaged: read the {count} messages before that')
