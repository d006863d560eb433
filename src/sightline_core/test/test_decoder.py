from contextlib import suppress
from dataclasses import replace
import struct
import zlib

import cv2
import numpy as np
import pytest

from sightline_core.decoder import Decoder
from sightline_core.errors import BadFrameError
from sightline_core.packets import COMPRESSED_IMAGE, IMAGE, Packet, parse_packet
from sightline_tools.bag_writer import serialized
from support.encodings import encode, ENCODINGS, expected, mutated, ramp


@pytest.mark.parametrize('encoding', ENCODINGS)
def test_every_encoding_gives_the_picture_at_any_size_padding_and_byte_order(encoding):
    rng = np.random.default_rng(0)
    for _ in range(8):
        picture = ramp(*rng.integers(40, 90, 2))
        packet = encode(picture, encoding, padding=int(rng.choice([0, 2, 6, 64])), big_endian=bool(rng.integers(2)))
        wanted = expected(picture, encoding)
        assert cv2.absdiff(Decoder().decode(packet), wanted)[2:-2, 2:-2].max() <= 8
        small = Decoder().decode(packet, (20, 20))
        assert small.shape[0] < 80
        assert np.abs(small.mean((0, 1)) - wanted.mean((0, 1))).max() < 5


@pytest.mark.parametrize('encoding', ['rgb8', 'rgba8', 'bgra8', 'mono8', 'bayer_rggb8', 'bayer_gbrg8', 'bayer_bggr8'])
def test_it_agrees_with_cv_bridge(encoding):
    bridge, messages = pytest.importorskip('cv_bridge'), pytest.importorskip('sensor_msgs.msg')
    packet = encode(ramp(64, 48), encoding)
    image = messages.Image(height=48, width=64, encoding=encoding, step=packet.step, data=bytes(packet.data))
    assert np.array_equal(Decoder().decode(packet), bridge.CvBridge().imgmsg_to_cv2(image, 'bgr8'))


@pytest.mark.parametrize(
    ('encoding', 'code', 'shape'),
    [
        ('nv12', cv2.COLOR_YUV2BGR_NV12, (72, 64)),
        ('nv21', cv2.COLOR_YUV2BGR_NV21, (72, 64)),
        ('yuv422', cv2.COLOR_YUV2BGR_UYVY, (48, 64, 2)),
        ('yuv422_yuy2', cv2.COLOR_YUV2BGR_YUY2, (48, 64, 2)),
    ],
)
def test_yuv_agrees_with_opencv(encoding, code, shape):
    data = np.random.default_rng(0).integers(16, 236, shape, np.uint8)
    packet = Packet(data.ravel(), encoding, False, 64, 48, data[0].size)
    assert cv2.absdiff(Decoder().decode(packet), cv2.cvtColor(data, code)).max() <= 1


@pytest.mark.parametrize('suffix', ['.jpg', '.png'])
@pytest.mark.parametrize('text', ['', 'jpeg', 'jpg', 'PNG', 'mjpeg', 'image/jpeg', 'rgb8; jpeg compressed bgr8'])
def test_the_bytes_decide_the_codec(suffix, text):
    picture = ramp(64, 48)
    assert cv2.absdiff(Decoder().decode(Packet(cv2.imencode(suffix, picture)[1], text)), picture).mean() < 2


def test_compressed_bayer_and_rgb_are_read_as_image_transport_writes_them():
    picture = ramp(64, 48)
    mosaic = np.frombuffer(encode(picture, 'bayer_grbg8').data, np.uint8).reshape(48, 64)
    for stored, text in ((mosaic, 'bayer_grbg8; png compressed '), (picture[..., ::-1], 'rgb8; png compressed rgb8')):
        assert cv2.absdiff(Decoder().decode(Packet(cv2.imencode('.png', stored)[1], text)), picture).mean() < 2


def test_the_bit_depth_comes_from_the_first_frame_and_only_rises():
    def level(decoder, value):
        return decoder.decode(Packet(np.full(16, value, '<u2'), 'mono16', False, 4, 4, 8))[0, 0, 0]

    decoder = Decoder()
    assert [level(decoder, value) for value in (1023, 100, 4095, 1023)] == [255, 25, 255, 64]
    assert level(Decoder('12'), 1023) == 64


def _huge_png():
    chunks = b'IHDR' + struct.pack('>IIBBBBB', 9000, 9000, 8, 2, 0, 0, 0), b'IDAT', b'IEND'
    framed = (struct.pack('>I', len(chunk) - 4) + chunk + struct.pack('>I', zlib.crc32(chunk)) for chunk in chunks)
    return b'\x89PNG\r\n\x1a\n' + b''.join(framed)


@pytest.mark.parametrize(
    ('packet', 'cause'),
    [
        (Packet(bytes(64), '32FC1', False, 4, 4, 16), 'depth'),
        (Packet(bytes(32), '16UC1', False, 4, 4, 8, frame_id='camera_depth_optical'), 'depth'),
        (Packet(bytes(64), '16UC1; compressedDepth png'), 'depth'),
        (Packet(bytes(47), 'bgr8', False, 4, 4, 12), 'short data'),
        (Packet(bytes(48), 'bgr8', False, 4, 4, 8), 'step'),
        (Packet(bytes(48), 'h264', False, 4, 4, 12), 'h264'),
        (Packet(b'', 'bgr8', False, 20000, 20000, 60000), 'limit'),
        (Packet(_huge_png(), 'png'), 'limit'),
        (Packet(_huge_png()[:33] + b'\x60\0\0\0IDAT', 'png'), 'corrupt'),
        (Packet(b'', 'jpeg'), 'no JPEG'),
        (Packet(cv2.imencode('.jpg', ramp(200, 200))[1][:-400], 'jpeg'), 'cut short'),
    ],
)
def test_a_bad_frame_names_its_cause(packet, cause):
    with pytest.raises(BadFrameError, match=cause):
        Decoder().decode(packet)


def test_a_serialized_message_reads_back():
    raw = replace(encode(ramp(41, 33), 'rgb16', 2, True), stamp_ns=12_000_000_345, frame_id='abcde')
    for packet, kind in ((raw, IMAGE), (Packet(b'12345', 'jpeg', stamp_ns=7), COMPRESSED_IMAGE)):
        read = parse_packet(serialized(packet)[1], kind)
        assert {**vars(read), 'data': bytes(read.data)} == {**vars(packet), 'data': bytes(packet.data)}


def test_damaged_messages_give_a_picture_or_a_bad_frame():
    rng, decoded = np.random.default_rng(0), 0
    for _ in range(1500):
        with suppress(BadFrameError):
            picture = Decoder().decode(parse_packet(*mutated(rng)), (8, 8))
            assert (picture.dtype, picture.shape[2]) == (np.uint8, 3)
            decoded += 1
    assert 100 < decoded < 1400
