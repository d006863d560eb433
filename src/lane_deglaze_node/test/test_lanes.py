from dataclasses import replace

import numpy as np
import pytest

from lane_deglaze_node import LaneMonitor, LaneParameters
from lane_deglaze_node.detection import Sighting
from lane_deglaze_node.tracking import Tracker
from sightline_core.frame import Frame
from sightline_tools.simulator import Conditions, Drive, Rig, Scenario
from sightline_tools.simulator.scenario import ramp
from support.drives import clean_drive, feed


def by_position(lanes):
    return {line.position: line for line in lanes.lines}


@pytest.mark.parametrize('rig', [Rig(), Rig((480, 360), fov_deg=100, height_m=2.0, pitch_deg=10, body_share=0)])
def test_lanes_in_metres(rig):
    monitor = LaneMonitor(LaneParameters(mount_height_m=rig.height_m, mount_pitch_deg=rig.pitch_deg))
    truths = list(Drive(Scenario(33, rig, 6, 3)))
    results = feed(monitor, truths, rig.camera)
    errors = np.array(
        [(r.lateral_offset_m - t.lateral_offset_m, r.lane_width_m - t.lane_width_m) for r, t in zip(results, truths)]
    )
    assert (np.abs(errors).mean(0) < (0.1, 0.2)).all()
    assert results[0].ground_frame_id == 'base_link'
    assert by_position(results[0])[-1].ground_points[0, 1] > 1


def test_a_line_keeps_its_id_and_changes_its_position_in_a_lane_change():
    change = Scenario(7, duration_s=6, schedule=lambda time_s: Conditions(lanes_left=ramp(time_s, 1, 99, 4)))
    results = feed(LaneMonitor(), Drive(change))
    assert by_position(results[5])[-1].id == by_position(results[-1])[1].id


def test_a_short_gap_is_bridged_with_falling_confidence():
    tracker, line = Tracker(0.4), Sighting(-1, 0.9, np.array([[0.45, 0.5], [0.3, 0.7], [0.15, 0.9]]))
    seen = [tracker.update([] if 6 <= index < 12 else [line], index / 10) for index in range(13)]
    assert [round(lines[0][1].confidence, 3) for lines in seen[5:9]] == [0.9, 0.675, 0.45, 0.225]
    assert seen[10] == []
    assert seen[12][0][0] == seen[0][0][0]


def test_no_line_lies_on_the_mask_or_where_there_is_no_road():
    monitor, picture = LaneMonitor(), clean_drive()[0].image
    monitor.ego_mask = np.repeat(np.uint8([0, 255]), [240, 120])[:, None].repeat(640, 1)
    assert 225 < max(line.points[:, 1].max() for line in monitor.process(Frame.of(picture)).lines) < 240
    for nothing in (picture[:130], picture * 0):
        assert LaneMonitor().process(Frame.of(nothing)).lines == []


def test_nothing_is_carried_over_a_jump_in_time():
    monitor = LaneMonitor()
    assert feed(monitor, Drive(Scenario(7, duration_s=2, schedule=lambda t: Conditions(glaze=1))))[-1].glaze > 0.1
    after = feed(monitor, [replace(clean_drive()[0], image=clean_drive()[0].image * 0)], start_s=60)[0]
    assert (after.lines, after.restored.changes_anything) == ([], False)
