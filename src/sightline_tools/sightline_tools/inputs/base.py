"""What every input gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
import re
from typing import Any

CAMERA_INFO, TRANSFORMS = 'sensor_msgs/msg/CameraInfo', 'tf2_msgs/msg/TFMessage'


@dataclass(frozen=True)
class Topic:
    kind: str
    count: int


@dataclass(frozen=True)
class Message:
    topic: str
    arrived_ns: int
    content: Any  # A Packet, a BadFrameError in place of one, a CameraInfo or a TFMessage.
    source: str | None = None  # The picture's file name.


def natural_key(path: Path) -> list[tuple[int, str]]:
    """Sorts frame2 before frame10."""
    parts = re.split(r'(\d+)', path.stem.casefold())
    return [*((int(part), '') if index % 2 else (0, part) for index, part in enumerate(parts)), (-1, path.name)]


class Input(ABC):
    """`notes` gathers what the user should be told, such as a bag that was cut short."""

    has_topics = False

    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: dict[str, Topic] = {}
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @abstractmethod
    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Yield these topics' messages in the order of their arrival."""
