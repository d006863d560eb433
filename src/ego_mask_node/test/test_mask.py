import cv2
import numpy as np
import pytest

from ego_mask_node import BodyFilter, EgoMonitor, EgoParameters
from ego_mask_node.body import polygons_of
from sightline_core.frame import Frame
from sightline_tools.simulator import Drive, Rig, Scenario
from support.drives import clean_drive, feed


@pytest.mark.parametrize('rig', [Rig(), Rig.surround()], ids=['pinhole', 'fisheye'])
def test_an_unseen_vehicle_is_masked_with_its_lens_border_and_outlined_without_it(rig):
    monitor, truths = EgoMonitor(), list(Drive(Scenario(31, rig, 6, 5)))
    feed(monitor, truths)
    body, label = monitor.refresh(), truths[0].ego
    outlined = cv2.fillPoly(np.zeros_like(label), [contour.round().astype(np.int32) for contour in body.contours], 1)
    for found, wanted, least in ((body.mask > 0, label > 0, 0.97), (outlined > 0, label == 1, 0.92)):
        assert (found & wanted).sum() / (found | wanted).sum() > least
    x, y, width, height = cv2.boundingRect((label == 0).view(np.uint8))
    roi = body.roi
    assert (roi.x_offset, roi.y_offset, roi.width, roi.height) == pytest.approx((x, y, width, height), abs=10)


def test_a_truck_followed_for_a_minute_stays_unmasked():
    monitor, drive = EgoMonitor(), Drive(Scenario(32, duration_s=60, fps=3, truck_ahead_m=7))
    masks = [result.ego.mask for result in feed(monitor, drive) if result.ego] + [monitor.refresh().mask]
    truth = drive.render(60)
    assert (truth.classes == 14).mean() > 0.05
    assert max(mask[truth.classes == 14].max() for mask in masks) == 0
    assert max((mask[truth.classes == 0] > 0).mean() for mask in masks) < 0.02


def test_unchanged_contours_come_at_the_start_and_then_on_schedule():
    monitor, picture = EgoMonitor(EgoParameters(interval_s=4)), clean_drive()[0].image
    assert [second for second in range(10) if monitor.process(Frame.of(picture, second)).ego] == [0, 4, 8]


def test_a_ring_of_body_gives_polygons_that_leave_the_scene_out():
    ring = cv2.circle(np.full((100, 100), 255, np.uint8), (50, 50), 35, 0, -1)
    drawn = np.zeros_like(ring)
    for polygon in polygons_of(ring):
        cv2.fillPoly(drawn, [polygon.astype(np.int32)], 255)
    assert (drawn != ring).mean() < 0.02


def test_the_filter_keeps_a_half_hidden_pedestrian_and_drops_a_reflection():
    mask = np.zeros((100, 200), np.uint8)
    mask[80:] = 255
    body = BodyFilter(mask)
    assert (body.contains(10, 90), body.contains(10, 70), body.contains(-5, 90)) == (True, False, False)
    assert (body.share((20, 60, 40, 100)), body.share((300, 0, 400, 10))) == (0.5, 0.0)
    assert not body.is_body((20, 60, 40, 100))
    assert body.is_body((20, 82, 40, 130))
