"""Videos and folders of pictures, as one image topic."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from sightline_core.decoder import check_size
from sightline_core.errors import BadFrameError, SightlineError
from sightline_core.packets import COMPRESSED_IMAGE, IMAGE, Packet
from sightline_tools.inputs.base import Input, Message, natural_key, Topic

PICTURE_SUFFIXES = {'.png', '.jpg', '.jpeg', '.webp', '.bmp', '.tif', '.tiff', '.ppm', '.pgm'}
TOPIC, FRAME_ID, DEFAULT_FPS = '/camera/image_raw', 'camera', 10.0
MAX_FILE_BYTES = 512 << 20


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if path.suffix.lower() in PICTURE_SUFFIXES and path.is_file())
    return sorted((path for path in found if not path.name.startswith('.')), key=natural_key)


def read_packet(path: Path, stamp_ns: int = 0) -> Packet:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadFrameError(f'{path.name} is larger than the limit of 512 MiB')
        return Packet(np.fromfile(path, np.uint8), path.suffix[1:].lower(), stamp_ns=stamp_ns, frame_id=FRAME_ID)
    except OSError as error:
        raise BadFrameError(f'{path.name}: {error.strerror}') from None


class Pictures(Input):
    def __init__(self, path: Path, files: list[Path], fps: float | None) -> None:
        super().__init__(path)
        if not files:
            raise SightlineError(f'{path}: holds no pictures and no bag')
        self.files, self._fps = files, fps or DEFAULT_FPS
        self.topics = {TOPIC: Topic(COMPRESSED_IMAGE, len(files))}

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        for index, file in enumerate(self.files):
            stamp_ns = round(index * 1e9 / self._fps)
            try:
                yield Message(TOPIC, stamp_ns, read_packet(file, stamp_ns), file.name)
            except BadFrameError as error:
                yield Message(TOPIC, stamp_ns, error, file.name)


class Video(Input):
    def __init__(self, path: Path, fps: float | None) -> None:
        super().__init__(path)
        capture = self._open()
        if not capture.isOpened():
            raise SightlineError(f'{path}: not a bag, a video or a picture that can be read')
        check_size((int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))))
        self._fps = fps or capture.get(cv2.CAP_PROP_FPS) or DEFAULT_FPS
        self.topics = {TOPIC: Topic(IMAGE, max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0))}

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        capture = self._open()
        for index in count():
            found, picture = capture.read()
            if not found:
                if index < (expected := self.topics[TOPIC].count) - 2:
                    self.note(f'{self.path.name} is cut short: read {index} of {expected} frames')
                return
            stamp_ns = round(index * 1e9 / self._fps)
            yield Message(TOPIC, stamp_ns, Packet.of_picture(picture, stamp_ns, FRAME_ID))
