from dataclasses import replace
import shutil

import numpy as np
import pytest

from sightline_core.packets import Packet
from sightline_tools.inputs import open_input
from sightline_tools.inputs.cameras import discover
from sightline_tools.offline.job import Job, Options
from support.bags import frames, write_ros1, write_ros2
from support.drives import write_pictures


def contents(source):
    return [(m.topic, m.content.stamp_ns, bytes(m.content.data)) for m in source.messages(['/cam/image_raw'])]


def wanted(messages):
    return [(topic, stamp, bytes(packet.data)) for topic, stamp, packet in messages]


@pytest.mark.parametrize('storage', ['MCAP', 'SQLITE3'])
@pytest.mark.parametrize('compression', [None, 'FILE', 'MESSAGE'])
def test_a_ros2_bag_reads_with_or_without_its_metadata(tmp_path, storage, compression):
    bag = write_ros2(tmp_path / 'bag', frames(), storage, compression)
    assert contents(open_input(bag)) == wanted(frames())
    (bag / 'metadata.yaml').unlink()
    for source in map(open_input, (bag, next(bag.iterdir()))):
        assert (contents(source), source.notes) == (wanted(frames()), [])


@pytest.mark.parametrize('compression', [None, 'BZ2', 'LZ4'])
def test_a_ros1_bag_reads(tmp_path, compression):
    source = open_input(write_ros1(tmp_path / 'a.bag', frames(), compression))
    assert (contents(source), source.topics['/cam/image_raw'].count) == (wanted(frames()), 6)


def test_a_split_bag_reads_in_order(tmp_path):
    (tmp_path / 'bag').mkdir()
    for index, message in enumerate(frames(12)):
        part = write_ros2(tmp_path / f'part{index}', [message])
        shutil.move(next(part.glob('*.mcap')), tmp_path / 'bag' / f'bag_{index}.mcap')
    assert contents(open_input(tmp_path / 'bag')) == wanted(frames(12))


@pytest.mark.parametrize('kind', ['MCAP', 'SQLITE3', 'ROS1'])
def test_a_bag_cut_short_gives_what_is_there_and_says_so(tmp_path, sightline, kind):
    messages = frames(30, shrink=2)
    bag = write_ros1(tmp_path / 'a.bag', messages) if kind == 'ROS1' else write_ros2(tmp_path / 'bag', messages, kind)
    file = bag if kind == 'ROS1' else max(bag.iterdir(), key=lambda path: path.stat().st_size)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    read = contents(open_input(bag))
    assert 12 <= len(read) < 30 and read == wanted(messages)[: len(read)]
    status, out, _ = sightline('run', bag, '--out', tmp_path / 'out', '--only', 'ego', '--no-report')
    assert status == 0 and 'cut short' in out and f'{len(read)} frames' in out


def test_streams_are_named_safely_and_depth_is_skipped(tmp_path):
    depth = Packet(np.zeros(64, np.uint8), '32FC1', False, 4, 4, 16)
    messages = [*frames(1, '/../../a/image'), *frames(1, '/a_image'), ('/range', 1, depth)]
    source = open_input(write_ros2(tmp_path / 'bag', messages))
    assert [camera.name for camera in discover(source).cameras] == ['a_image', 'a_image_2']
    assert source.notes == ['skipped /range: it is a depth stream']


def test_a_folder_reads_in_natural_order_past_stray_files(tmp_path):
    names = ['bild 2 ü.JPG', 'Bild 10.png', '図.Jpeg']
    write_pictures(tmp_path, [np.zeros((8, 8, 3), np.uint8)] * 4, [*names, '._bild 1.jpg'])
    (tmp_path / 'Thumbs.db').write_text('x')
    (tmp_path / 'sub.png').mkdir()
    found = [(m.source, m.content.stamp_ns) for m in open_input(tmp_path, 4).messages([])]
    assert found == list(zip(names, [0, 250_000_000, 500_000_000]))


def test_a_gap_and_an_early_end_raise_no_frames(tmp_path):
    early = [
        (topic, stamp + 3 * 10**9 * (i > 1), replace(p, stamp_ns=stamp))
        for i, (topic, stamp, p) in enumerate(frames(4))
    ]
    bag = write_ros2(tmp_path / 'bag', sorted([*early, *frames(70, '/other', 8)], key=lambda message: message[1]))
    outcomes = [outcome for outcome in Job(bag, Options(only='ego')) if outcome.camera == 'cam_image_raw']
    assert [(o.index, a.active) for o in outcomes for a in o.alerts] == [(2, True), (2, False), (3, True)]


def test_real_bags_load(data):
    for name in ('spot-raw', 'spot-compressed'):
        outcomes = list(Job(data / 'bags' / f'{name}.bag', Options(only='lanes')))
        assert outcomes and all(outcome.frame for outcome in outcomes)
    with pytest.raises(ValueError, match='depth stream'):
        Job(data / 'bags' / 'spot-compresseddepth.bag')
