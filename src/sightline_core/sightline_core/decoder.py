"""One decoder for every camera format. It gives 8-bit BGR, and shrinks before it converts."""

from __future__ import annotations

import re

import cv2
import numpy as np

from sightline_core.camera import Size
from sightline_core.errors import BadFrameError
from sightline_core.packets import Packet
from sightline_core.picture_files import identify, read_ids

MAX_SIDE_PX, MAX_PIXELS = 16384, 40_000_000
CHANNELS = {'mono': 1, 'rgb': 3, 'bgr': 3, 'rgba': 4, 'bgra': 4}
TO_BGR = {'mono': cv2.COLOR_GRAY2BGR, 'rgb': cv2.COLOR_RGB2BGR, 'rgba': cv2.COLOR_RGBA2BGR, 'bgra': cv2.COLOR_BGRA2BGR}
# OpenCV names a Bayer pattern by its second row, ROS by its first.
BAYER = {
    'bayer_rggb': cv2.COLOR_BayerBG2BGR,
    'bayer_bggr': cv2.COLOR_BayerRG2BGR,
    'bayer_gbrg': cv2.COLOR_BayerGR2BGR,
    'bayer_grbg': cv2.COLOR_BayerGB2BGR,
}
BY_CHANNELS = {1: 'mono', 3: 'bgr', 4: 'bgra'}
PACKED_YUV = {'uyvy': 1, 'yuv422': 1, 'yuyv': 0, 'yuv422_yuy2': 0}  # Where the first luma byte is.
PLANAR_YUV = {'nv12': 2, 'nv21': 2, 'nv24': 1}  # Pixels for each chroma sample, along either axis.
JPEG_FLAGS = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}
# BT.601 with limited range, as OpenCV and cv_bridge read these formats.
YUV_TO_BGR = np.array([[1.164, 2.018, 0, -276.93], [1.164, -0.391, -0.813, 135.49], [1.164, 0, 1.596, -222.91]])


def is_depth(packet: Packet, topic: str = '') -> bool:
    """By REP 118, depth is 32FC1 or 16UC1. Mono cameras use 16UC1 too, so there the names decide."""
    encoding = packet.encoding.lower()
    named = 'depth' in f'{topic} {packet.frame_id}'.lower()
    return 'compresseddepth' in encoding or encoding.startswith(('32f', '64f')) or (named and '16uc1' in encoding)


def check_size(size: Size) -> None:
    if min(size) < 2 or max(size) > MAX_SIDE_PX or size[0] * size[1] > MAX_PIXELS:
        raise BadFrameError(f'a {size[0]}x{size[1]} image is outside the limit: 2 to 16384 px a side, 40 megapixels')


def _layout(encoding: str) -> tuple[str, int]:
    """Return the order of the channels and the bytes in each."""
    if named := re.fullmatch(r'(mono|rgba?|bgra?|bayer_(?:rggb|bggr|gbrg|grbg))(8|16)', encoding):
        return named[1], int(named[2]) // 8
    if generic := re.fullmatch(r'(8|16)uc([134]?)', encoding):
        return BY_CHANNELS[int(generic[2] or 1)], int(generic[1]) // 8
    raise BadFrameError(f'the encoding {encoding!r} is not a camera picture that can be read')


def _rows(packet: Packet, start: int, count: int, used: int, step: int) -> np.ndarray:
    """View `count` rows of `used` bytes, without their padding."""
    data = np.frombuffer(packet.data, np.uint8)
    if step < used:
        raise BadFrameError(f'a step of {step} bytes is less than the {used} that a row of {packet.encoding} needs')
    if len(data) < (needed := start + (count - 1) * step + used):
        raise BadFrameError(f'short data: {len(data)} bytes, but this {packet.encoding} image needs {needed}')
    return np.ndarray((count, used), np.uint8, data, start, (step, 1))


def _shrunk(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Halve until near `size`. Each halving averages four pixels, so nothing is aliased."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return pixels


class Decoder:
    """One for each stream, since it remembers how many of 16 bits the camera uses."""

    def __init__(self, bit_depth: str = 'auto', topic: str = '') -> None:
        self._auto, self._topic = bit_depth == 'auto', topic
        self.bits = 8 if self._auto else int(bit_depth)

    def size(self, packet: Packet) -> Size:
        """Check all that can be checked without decoding, and return the picture's size."""
        if is_depth(packet, self._topic):
            raise BadFrameError(f'{packet.encoding!r} is a depth image, not a camera picture')
        size = identify(memoryview(packet.data))[1] if packet.compressed else (packet.width, packet.height)
        check_size(size)
        if not packet.compressed:
            self._planes(packet)
        return size

    def decode(self, packet: Packet, at_least: Size | None = None, size: Size | None = None) -> np.ndarray:
        """Return BGR bytes: at full size, or halved as often as still leaves `at_least`.

        `size` is what `self.size` returned for this packet, if it has been asked already.
        """
        size = size or self.size(packet)
        wanted = at_least or size
        if packet.compressed:
            return self._decompress(packet, size, wanted)
        encoding, planes = packet.encoding.lower(), self._planes(packet)
        if len(planes) == 1:
            return self._to_bgr(planes[0], _layout(encoding)[0], wanted)
        luma = _shrunk(planes[0], wanted)
        spread = 1 if encoding == 'nv24' else 2
        columns = luma.shape[1] + (luma.shape[1] == size[0]) * (size[0] % spread)
        rows = luma.shape[0] + (luma.shape[0] == size[1] and encoding in PLANAR_YUV) * (size[1] % spread)
        chroma = cv2.resize(np.ascontiguousarray(planes[1]), (columns, rows), interpolation=cv2.INTER_NEAREST)
        return cv2.transform(cv2.merge([luma, chroma[: luma.shape[0], : luma.shape[1]]]), YUV_TO_BGR)

    def decode_ids(self, packet: Packet) -> np.ndarray:
        """Return a label image's ids as they are, in one channel of 8 or 16 bits."""
        if packet.encoding.lower() == '32sc1' and not packet.compressed:
            check_size((packet.width, packet.height))
            rows = _rows(packet, 0, packet.height, 4 * packet.width, packet.step)
            return np.ascontiguousarray(rows).view('>i4' if packet.big_endian else '<i4').astype(np.uint16)
        self.size(packet)
        try:
            ids = read_ids(memoryview(packet.data)) if packet.compressed else self._planes(packet)[0]
        except (OSError, SyntaxError) as error:
            raise BadFrameError(f'corrupt label image: {error}') from None
        ids = ids.reshape(*ids.shape[:2], -1)
        if ids.shape[2] > 1 and (ids[..., 0] != ids[..., 1]).any():
            raise BadFrameError('the label image is in colour; it must hold one class id for each pixel')
        return ids[..., 0].astype(np.uint16) if ids.itemsize > 1 or ids.dtype == bool else ids[..., 0]

    def _planes(self, packet: Packet) -> list[np.ndarray]:
        """View the pixels: as one array, or as luma and (U, V) pairs."""
        encoding, width, height = packet.encoding.lower(), packet.width, packet.height
        if encoding in PACKED_YUV:
            first, step = PACKED_YUV[encoding], packet.step or 2 * width
            rows = _rows(packet, 0, height, 4 * -(-width // 2) if step >= 2 * width + 2 else 2 * width, step)
            chroma = rows[:, 1 - first :: 2]
            if chroma.shape[1] % 2:  # An odd last pixel has no V of its own.
                chroma = np.concatenate([chroma, chroma[:, -2:-1]], 1)
            return [rows[:, first::2][:, :width], chroma.reshape(height, -1, 2)]
        if encoding in PLANAR_YUV:
            spread, step = PLANAR_YUV[encoding], packet.step or width
            if step * height >= memoryview(packet.data).nbytes:  # Some drivers count both planes into the step.
                step = width if step >= width * (1 + 2 / spread**2) else step
            used = 2 * -(-width // spread)
            chroma = _rows(packet, step * height, -(-height // spread), used, max(2 * step // spread, used))
            chroma = chroma.reshape(len(chroma), -1, 2)
            return [_rows(packet, 0, height, width, step), chroma[..., ::-1] if encoding == 'nv21' else chroma]
        order, depth = _layout(encoding)
        used = width * CHANNELS.get(order, 1) * depth
        rows = _rows(packet, 0, height, used, packet.step or used)
        if depth == 2:
            rows = np.ascontiguousarray(rows).view('>u2' if packet.big_endian else '<u2')
        return [rows.reshape(height, width, -1)]

    def _to_bgr(self, pixels: np.ndarray, order: str, wanted: Size) -> np.ndarray:
        if pixels.itemsize == 2:
            pixels = pixels.astype(np.uint16, copy=False)
            if self._auto:
                self.bits = max(self.bits, 2 * -(-int(pixels.max()).bit_length() // 2))
            pixels = cv2.convertScaleAbs(pixels, alpha=255 / (2**self.bits - 1))
        if order in BAYER:
            return _shrunk(cv2.cvtColor(pixels, BAYER[order]), wanted)
        pixels = _shrunk(pixels, wanted)
        return cv2.cvtColor(pixels, TO_BGR[order]) if order in TO_BGR else pixels

    def _decompress(self, packet: Packet, size: Size, wanted: Size) -> np.ndarray:
        data = np.frombuffer(packet.data, np.uint8)
        # image_transport writes "<original>; <codec> compressed <stored>", and stores a Bayer mosaic as grey.
        original, _, codec = packet.encoding.lower().partition(';')
        mosaic = original[:10] if original[:10] in BAYER else None
        flags = cv2.IMREAD_UNCHANGED
        if data[0] == 0xFF and not mosaic:
            shrink = max(n for n in JPEG_FLAGS if n == 1 or (size[0] >= n * wanted[0] and size[1] >= n * wanted[1]))
            flags = JPEG_FLAGS[shrink] | cv2.IMREAD_IGNORE_ORIENTATION
        try:
            pixels = cv2.imdecode(data, flags)
        except cv2.error:
            pixels = None
        if pixels is None or pixels.dtype not in (np.uint8, np.uint16):
            raise BadFrameError(f'corrupt {identify(memoryview(packet.data))[0]}: it does not decode to a picture')
        order = BY_CHANNELS.get(pixels.shape[2] if pixels.ndim == 3 else 1, 'bgr')
        if order == 'bgr' and 'compressed rgb' in codec:
            order = 'rgb'
        return self._to_bgr(pixels, mosaic if mosaic and order == 'mono' else order, wanted)
