"""Pictures in each camera format, encoded without the code under test."""

import cv2
import numpy as np

from sightline_core.packets import Packet
from sightline_tools.bag_writer import serialized

NAMED = ('mono', 'rgb', 'bgr', 'rgba', 'bgra', 'bayer_rggb', 'bayer_bggr', 'bayer_gbrg', 'bayer_grbg')
GENERIC = {f'{bits}UC{n}': f'{name}{bits}' for bits in (8, 16) for n, name in ((1, 'mono'), (3, 'bgr'), (4, 'bgra'))}
YUV = ('uyvy', 'yuv422', 'yuyv', 'yuv422_yuy2', 'nv12', 'nv21', 'nv24')
ENCODINGS = (*(f'{name}{bits}' for name in NAMED for bits in (8, 16)), *GENERIC, *YUV)


def ramp(width, height):
    x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
    return np.dstack([30 + 60 * x, 170 - 50 * y, 200 + 20 * x - 30 * y]).astype(np.uint8)


def expected(picture, encoding):
    return picture[..., [1, 1, 1]] if GENERIC.get(encoding, encoding).startswith('mono') else picture


def _padded(rows, step):
    rows = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    return np.pad(rows, ((0, 0), (0, max(step - rows.shape[1], 0))), constant_values=255).tobytes()


def _yuv(picture, encoding, padding):
    blue, green, red = picture.transpose(2, 0, 1) / 255
    luma = (16.5 + 65.481 * red + 128.553 * green + 24.966 * blue).astype(np.uint8)
    u, v = 128.5 - 37.797 * red - 74.203 * green + 112 * blue, 128.5 + 112 * red - 93.786 * green - 18.214 * blue
    chroma = np.dstack([v, u] if encoding == 'nv21' else [u, v]).astype(np.uint8)
    step = picture.shape[1] + padding
    if encoding == 'nv24':
        return _padded(luma, step) + _padded(chroma, 2 * step), step
    if encoding.startswith('nv'):
        return _padded(luma, step) + _padded(chroma[::2, ::2], step), step
    chroma = chroma[:, ::2].reshape(len(luma), -1)
    luma = np.pad(luma, ((0, 0), (0, luma.shape[1] % 2)), 'edge')
    pairs = np.dstack([chroma, luma] if encoding in ('uyvy', 'yuv422') else [luma, chroma])
    step = 2 * picture.shape[1] + padding
    return _padded(pairs.reshape(len(luma), -1)[:, :step], step), step


def encode(picture, encoding, padding=0, big_endian=False):
    height, width = picture.shape[:2]
    name = GENERIC.get(encoding, encoding)
    if encoding in YUV:
        data, step = _yuv(picture, encoding, padding)
        return Packet(data, encoding, False, width, height, step)
    planes = dict(zip('bgra', [*picture.transpose(2, 0, 1), np.full((height, width), 255, np.uint8)]))
    if name.startswith('bayer'):
        pixels = np.zeros((height, width), np.uint8)
        for index, colour in enumerate(name[6:10]):
            pixels[index // 2 :: 2, index % 2 :: 2] = planes[colour][index // 2 :: 2, index % 2 :: 2]
    else:
        pixels = np.dstack([planes[colour] for colour in name.rstrip('168').replace('mono', 'g')])
    if name.endswith('16'):
        pixels = (pixels.astype(np.uint16) * 256 + 77).astype('>u2' if big_endian else '<u2')
    step = pixels[0].nbytes + padding
    return Packet(_padded(pixels, step), encoding, False, width, height, step, big_endian)


def mutated(rng):
    """Return a serialized image message with some bytes changed or cut off, and its type."""
    picture = ramp(*rng.integers(2, 24, 2))
    if rng.random() < 0.4:
        suffix = rng.choice(['.jpg', '.png', '.webp', '.bmp', '.tiff'])
        packet = Packet(cv2.imencode(suffix, picture)[1], rng.choice(['', 'bayer_rggb8; png compressed ']))
    else:
        packet = encode(picture, str(rng.choice(ENCODINGS)), int(rng.integers(4)))
    kind, wire = serialized(packet)
    wire = bytearray(wire)
    for _ in range(rng.integers(4)):
        wire[rng.integers(min(len(wire), rng.choice([60, 250, 9999])))] = rng.choice([0, 1, 2, 255, rng.integers(256)])
    return bytes(wire[: rng.integers(len(wire))] if rng.random() < 0.1 else wire), kind
