"""ROS 1 bags, read front to back, so that one with no index opens too."""

from __future__ import annotations

import bz2
from collections import Counter
from collections.abc import Collection, Iterator
import io
import struct
from typing import BinaryIO

import lz4.frame

from sightline_tools.inputs.base import Topic
from sightline_tools.inputs.storage import Record, Storage

MAGIC = b'#ROSBAG V2.0\n'
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b'\x02', b'\x05', b'\x06', b'\x07'
Fields = dict[bytes, bytes]


def _block(file: BinaryIO) -> bytes:
    return file.read(struct.unpack('<I', file.read(4))[0])


def _fields(block: bytes) -> Fields:
    file, fields = io.BytesIO(block), {}
    while file.tell() < len(block):
        name, _, value = _block(file).partition(b'=')
        fields[name] = value
    return fields


def _records(file: BinaryIO) -> Iterator[tuple[Fields, bytes]]:
    while length := file.read(4):
        header = _fields(file.read(struct.unpack('<I', length)[0]))
        (size,) = struct.unpack('<I', file.read(4))
        if header[b'op'] != CHUNK:
            if len(data := file.read(size)) < size:
                raise EOFError
            yield header, data
        elif header[b'compression'] == b'none':
            continue  # Its records follow, even if the chunk was never closed.
        else:
            unpack = bz2.decompress if header[b'compression'] == b'bz2' else lz4.frame.decompress
            yield from _records(io.BytesIO(unpack(file.read(size))))


def _connection(header: Fields, data: bytes) -> tuple[str, str]:
    return '/' + header[b'topic'].decode().lstrip('/'), _fields(data)[b'type'].decode().replace('/', '/msg/')


class Ros1(Storage):
    ros1 = True

    def _open(self) -> BinaryIO:
        file = self.path.open('rb')
        if file.read(len(MAGIC)) != MAGIC:
            file.close()
            raise ValueError('not a ROS 1 bag')
        return file

    def _index(self) -> dict[str, Topic]:
        connections: dict[bytes, tuple[str, str]] = {}
        counts: Counter[tuple[str, str]] = Counter()
        with self._open() as file:
            (index_at,) = struct.unpack('<Q', next(_records(file))[0][b'index_pos'])
            if not 0 < index_at < self.path.stat().st_size:
                raise EOFError
            file.seek(index_at)
            for header, data in _records(file):
                if header[b'op'] == CONNECTION:
                    connections[header[b'conn']] = _connection(header, data)
                elif header[b'op'] == CHUNK_INFO:
                    for key, count in struct.iter_unpack('<4sI', data):
                        counts[connections[key]] += count
        return {topic: Topic(kind, count) for (topic, kind), count in counts.items()}

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        connections = {}
        with self._open() as file:
            for header, data in _records(file):
                if header[b'op'] == CONNECTION:
                    connections[header[b'conn']] = _connection(header, data)
                elif header[b'op'] == MESSAGE and (topics is None or connections[header[b'conn']][0] in topics):
                    seconds, nanoseconds = struct.unpack('<II', header[b'time'])
                    yield *connections[header[b'conn']], seconds * 10**9 + nanoseconds, data
