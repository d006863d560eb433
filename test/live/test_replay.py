import shutil
import signal
import subprocess
import time

from mcap.reader import make_reader
import numpy as np
import psutil
import pytest
from rosbags.typesys import get_types_from_msg, get_typestore, Stores

from support.drives import raised, records

SHELL_SIGNALS = {'preexec_fn': lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}


@pytest.fixture(scope='module')
def replayed(bump_bag, tmp_path_factory):
    out = tmp_path_factory.mktemp('replayed')
    flags = ['--vehicle', 'simulator', '--out', out, '--record', out / 'all.mcap', '--rate', '0.6']
    ended = subprocess.run(['sightline', 'replay', bump_bag, *flags], capture_output=True, text=True, timeout=200)
    assert ended.returncode == 0, ended.stderr
    assert 'ALERT camera_misaligned' in ended.stdout
    return out


def test_the_live_graph_gives_the_offline_answers(replayed, bump_bag, sightline, tmp_path):
    sightline('run', bump_bag, '--vehicle', 'simulator', '--out', tmp_path, '--no-report')
    live, offline = records(replayed, 'front'), records(tmp_path, 'front')
    assert raised(live).count('camera_misaligned') == raised(offline).count('camera_misaligned') == 1

    def gaps(node, key):
        pairs = [(a[node][key], b[node][key]) for a, b in zip(live, offline) if node in a and node in b]
        return np.array([abs(a - b) for a, b in pairs if a is not None and b is not None])

    # A busy machine may drop a live frame, and the mask reaches the lanes a little later than offline.
    assert len(gaps('quality', 'miou')) > 70 and gaps('quality', 'miou').max() < 1e-4
    assert len(gaps('lanes', 'lateral_offset_m')) > 70 and np.median(gaps('lanes', 'lateral_offset_m')) < 0.005
    assert np.median(gaps('alignment', 'shift_px')) < 0.5


def test_a_recording_opens_with_its_own_definitions_alone(replayed):
    store, read = get_typestore(Stores.EMPTY), {}
    with (replayed / 'all.mcap').open('rb') as file:
        for schema, channel, message in make_reader(file).iter_messages():
            if channel.topic not in read:
                store.register(get_types_from_msg(schema.data.decode(), schema.name))
            read[channel.topic] = store.deserialize_cdr(message.data, schema.name)
    assert read['/sightline/front/ego/alignment'].state == 'misaligned'
    assert len(read['/sightline/front/lanes/detections'].lines[0].points) > 1
    assert {'/camera/image_raw/compressed', '/sightline/alerts', '/sightline/front/quality/score'} <= read.keys()


def children(process, count):
    deadline = time.monotonic() + 60
    while len(found := psutil.Process(process.pid).children()) < count:
        assert time.monotonic() < deadline and process.poll() is None
        time.sleep(0.1)
    return found


@pytest.mark.parametrize(('ending', 'after_s'), [(signal.SIGINT, 0.1), (signal.SIGTERM, 5)])
def test_a_signal_ends_every_process_with_no_traceback(bump_bag, ending, after_s):
    process = subprocess.Popen(['sightline', 'replay', bump_bag, '--no-report'], stderr=subprocess.PIPE, text=True)
    nodes = children(process, 3)
    time.sleep(after_s)
    process.send_signal(ending)
    assert 'Traceback' not in process.communicate(timeout=40)[1]
    assert process.returncode == 128 + ending and not any(node.is_running() for node in nodes)


@pytest.mark.skipif(not shutil.which('ros2'), reason='the embedded runtime has no ros2 launch')
class TestLaunch:
    @pytest.mark.parametrize('container', ['false', 'true'])
    def test_a_replay_raises_the_alarm_and_ends(self, bump_bag, container, private_ros_home):
        command = [
            'ros2',
            'launch',
            'sightline_bringup',
            'replay.launch.py',
            f'bag:={bump_bag}',
            f'container:={container}',
        ]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=120, **SHELL_SIGNALS)
        assert ended.returncode == 0 and 'camera_misaligned' in ended.stdout and 'Traceback' not in ended.stdout
        assert not (private_ros_home / 'sightline').exists()

    @pytest.mark.parametrize(('vehicle', 'count'), [('dashcam', 3), ('surround', 6), ('outside_segmenter', 2)])
    def test_an_example_starts_and_a_crashed_node_respawns(self, bench, vehicle, count):
        command = ['ros2', 'launch', 'sightline_bringup', 'vehicle.launch.py', f'vehicle:={vehicle}']
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **SHELL_SIGNALS)
        try:
            bench.until(lambda: len({(alert.camera, alert.node) for alert in bench.alerts}) == count, timeout_s=90)
            children(process, count)[0].kill()
            bench.until(lambda: len(bench.alerts) > count)
        finally:
            process.send_signal(signal.SIGINT)
            assert 'Traceback' not in process.communicate(timeout=40)[0]
