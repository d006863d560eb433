from dataclasses import replace

import numpy as np
import pytest

from sightline_core.packets import Packet
from sightline_core.schedule import Schedule
from sightline_core.stream import Clock, Stream
from sightline_tools.bag_writer import camera_info_of
from sightline_tools.simulator import Rig


def picture(seed, size=(64, 36), stamp_s=0.0):
    pixels = np.random.default_rng(seed).integers(0, 255, (size[1], size[0], 3), np.uint8)
    return Packet.of_picture(pixels, round(stamp_s * 1e9))


def play(stamps_s):
    clock, seen = Clock(), []
    for index, stamp_s in enumerate(stamps_s):
        clock.advance(round(stamp_s * 1e9), 0.1 * index)
        seen.append((round(clock.time_s, 3), clock.epoch))
    return seen


@pytest.mark.parametrize(
    ('stamps_s', 'wanted'),
    [
        ([0, 0, 0], [(0, 0), (0.1, 0), (0.2, 0)]),
        ([5, 5, 5.2], [(0, 0), (0.1, 0), (0.2, 0)]),
        ([5, 5.2, 5.1, 5.3], [(0, 0), (0.2, 0), (0.2, 0), (0.3, 0)]),
        ([9, 9.1, 1, 1.1], [(0, 0), (0.1, 0), (1.6, 1), (1.7, 1)]),
        ([1, 500, 500.1], [(0, 0), (1.5, 1), (1.6, 1)]),
    ],
    ids=['zero', 'repeated', 'out of order', 'loop', 'pause'],
)
def test_stamps(stamps_s, wanted):
    assert play(stamps_s) == wanted


def test_time_never_runs_backwards():
    rng = np.random.default_rng(0)
    for _ in range(100):
        assert (np.diff(play(np.cumsum(rng.choice([0, 0.04, -0.04, -30, 30], 40))), axis=0) >= 0).all()


@pytest.mark.parametrize(('fps', 'taken'), [(10, 100), (9.97, 100), (25, 100), (30, 100), (4, 40)])
def test_a_schedule_holds_its_rate(fps, taken):
    schedule, jitter = Schedule(0.1), np.random.default_rng(0).uniform(-0.004, 0.004, 300)
    assert sum(schedule.due(i / fps + jitter[i]) for i in range(round(10 * fps))) == pytest.approx(taken, abs=1)


def test_a_frozen_picture_is_no_evidence_until_it_changes():
    stream = Stream()
    frames = [stream.accept(picture(0, stamp_s=second), second) for second in range(6)]
    assert frames[1] and not frames[-1]
    assert stream.accept(picture(1, stamp_s=6), 6)
    changes = [(alert.kind, alert.active) for alert in stream.alerts.take_changes()]
    assert changes == [('frozen_frames', True), ('frozen_frames', False)]


def test_the_stream_goes_on_after_a_bad_frame():
    stream = Stream()
    assert stream.accept(replace(picture(0), data=b'short'), 0) is None
    assert 'short data' in stream.alerts.standing['bad_frame'].text
    assert all(stream.accept(picture(second, stamp_s=second), second) for second in (1, 2))
    assert not stream.alerts.standing


def test_a_late_calibration_follows_a_change_of_resolution_but_not_of_shape():
    stream, camera = Stream(), Rig((128, 72)).camera
    before = stream.accept(picture(0), 0)
    stream.set_camera_info(camera_info_of(camera, 0, ''))
    half, whole, other = (stream.accept(picture(1, size), 0) for size in ((64, 36), (128, 72), (64, 64)))
    assert before.camera is None and other.camera is None
    assert (half.camera.focal[0], whole.camera.focal) == (camera.focal[0] / 2, camera.focal)
    assert half.epoch != whole.epoch
    assert '128x72' in stream.alerts.standing['bad_calibration'].text
