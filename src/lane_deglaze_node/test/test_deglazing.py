import cv2
import numpy as np
import pytest

from lane_deglaze_node import LaneMonitor, LaneParameters
from lane_deglaze_node.fill import Fill
from sightline_tools.simulator import Conditions, Drive, Scenario
from support.drives import clean_drive, feed


@pytest.fixture(scope='module')
def glazed():
    return list(Drive(Scenario(34, duration_s=4, schedule=lambda time_s: Conditions(glaze=1.0))))


def test_layers_removes_glaze_marks_what_it_borrows_and_raises_the_alert(glazed):
    monitor = LaneMonitor()
    lanes, truth = feed(monitor, glazed)[-1], glazed[-1]
    where = cv2.absdiff(truth.image, truth.unglazed)[..., 1] > 25
    before, after = (
        cv2.PSNR(p[where], truth.unglazed[where]) for p in (truth.image, lanes.restored.applied_to(truth.image))
    )
    assert after > before + 6
    filled = lanes.restored.filled((640, 360)) > 0
    assert filled.any() and np.median(truth.image[filled]) > 245
    assert list(monitor.alerts.standing) == ['glaze']
    assert feed(monitor, clean_drive(34), start_s=4)[-1].glaze == 0
    assert not monitor.alerts.standing


def test_a_white_truck_and_solid_lines_are_left_alone():
    truths = list(Drive(Scenario(35, duration_s=5, fps=5, truck_ahead_m=9)))
    for lanes, truth in zip(feed(LaneMonitor(), truths), truths):
        assert cv2.PSNR(lanes.restored.applied_to(truth.image), truth.image) > 40


def test_mode_none_changes_nothing_but_still_reports_glaze(glazed):
    lanes = feed(LaneMonitor(LaneParameters(deglaze='none')), glazed[:20])[-1]
    assert np.array_equal(lanes.restored.applied_to(glazed[19].image), glazed[19].image)
    assert lanes.glaze > 0.1


@pytest.mark.parametrize('with_flow', [False, True])
def test_the_papers_fill_takes_bright_pixels_from_the_frame_before(with_flow):
    scene = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 200, (120, 160, 3), np.uint8), (0, 0), 1.5)
    moved = np.roll(scene, 4, 1)
    spoiled, fill = moved.copy(), Fill(with_flow)
    spoiled[50:60, 70:80] = 255
    fill.restore(scene)
    restored = fill.restore(spoiled)
    assert cv2.countNonZero(restored.borrowed) == 100
    assert cv2.absdiff(restored.picture, moved if with_flow else scene)[50:60, 70:80].max() <= 2
