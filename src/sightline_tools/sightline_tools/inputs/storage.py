"""The files of a ROS 2 bag. Each reader gives what is there, and raises where the damage begins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
import sqlite3
from typing import Any

from mcap.reader import SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

from sightline_tools.inputs.base import Topic

Record = tuple[str, str, int, Any]  # Topic, type, time of arrival in ns, serialized message.


class Storage:
    """One file. `whole` says whether its index can be trusted."""

    ros1 = False

    def __init__(self, path: Path) -> None:
        self.path, self.whole = path, False
        with suppress(Exception):  # The libraries raise many kinds on a damaged file.
            self.topics = self._index()
            self.whole = True
        if not self.whole:
            counts: Counter[tuple[str, str]] = Counter()
            with suppress(Exception):
                for topic, kind, _, _ in self.records(None):
                    counts[topic, kind] += 1
            self.topics = {topic: Topic(kind, count) for (topic, kind), count in counts.items()}

    def _index(self) -> dict[str, Topic]:
        raise NotImplementedError

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        raise NotImplementedError


class Mcap(Storage):
    def _index(self) -> dict[str, Topic]:
        with self.path.open('rb') as file:
            summary = SeekingReader(file).get_summary()
        self._indexed = bool(summary and summary.statistics and summary.chunk_indexes)
        if not (summary and summary.statistics and self._indexed):
            counts = Counter(record[:2] for record in self._in_file_order(None))
        else:
            counts = Counter()
            for key, channel in summary.channels.items():
                kind = summary.schemas[channel.schema_id].name if channel.schema_id else ''
                counts[channel.topic, kind] += summary.statistics.channel_message_counts.get(key, 0)
        return {topic: Topic(kind, count) for (topic, kind), count in counts.items()}

    def _in_file_order(self, topics: Collection[str] | None) -> Iterator[Record]:
        kinds, channels = {0: ''}, {}
        with self.path.open('rb') as file:
            for record in StreamReader(file).records:
                if isinstance(record, Schema):
                    kinds[record.id] = record.name
                elif isinstance(record, Channel):
                    channels[record.id] = record.topic, kinds[record.schema_id]
                elif isinstance(record, Message) and (topics is None or channels[record.channel_id][0] in topics):
                    yield *channels[record.channel_id], record.log_time, record.data

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        if not (self.whole and self._indexed):
            yield from self._in_file_order(topics)
            return
        with self.path.open('rb') as file:
            for schema, channel, message in SeekingReader(file).iter_messages(topics):
                yield channel.topic, schema.name if schema else '', message.log_time, message.data


class Sqlite(Storage):
    def _connect(self) -> closing[sqlite3.Connection]:
        # A write-ahead log holds the newest messages of a recording that was cut off, and `immutable` skips it.
        mode = 'mode=ro' if Path(f'{self.path}-wal').exists() else 'immutable=1'
        return closing(sqlite3.connect(f'{self.path.absolute().as_uri()}?{mode}', uri=True, check_same_thread=False))

    def _index(self) -> dict[str, Topic]:
        with self._connect() as database:
            counts = dict(database.execute('SELECT topic_id, count(*) FROM messages GROUP BY topic_id'))
            topics = database.execute('SELECT id, name, type FROM topics')
            return {name: Topic(kind, counts.get(key, 0)) for key, name, kind in topics}

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        with self._connect() as database:
            database.execute('PRAGMA writable_schema = ON')  # Lets SQLite read a file shorter than its header says.
            listed = database.execute('SELECT id, name, type FROM topics')
            wanted = {int(key): (name, kind) for key, name, kind in listed if topics is None or name in topics}
            rows = database.execute(
                f'SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({",".join(map(str, wanted))}) '
                f'ORDER BY {"timestamp" if self.whole else "id"}'
            )
            for key, arrived_ns, data in rows:
                yield *wanted[key], arrived_ns, data
