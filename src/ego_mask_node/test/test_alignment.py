from dataclasses import replace

import numpy as np
import pytest

from ego_mask_node import EgoMonitor
from ego_mask_node.alignment import AlignmentState, BLIND, Finding
from sightline_core.alerts import Alerts
from sightline_tools.simulator import Conditions, Drive, Rig, Scenario
from support.drives import clean_drive, feed


def bumped(turn, rig=None, duration_s=5, seed=7):
    return Drive(Scenario(seed, rig or Rig(), duration_s, 5, schedule=lambda time_s: Conditions(bump_deg=turn)))


@pytest.fixture
def learned(tmp_path):
    monitor = EgoMonitor(reference_file=tmp_path / 'front.json')
    assert feed(monitor, clean_drive()[:25], Rig().camera)[-1].alignment.state == 'aligned'
    return monitor


def test_only_the_body_in_its_place_clears_the_alarm_or_says_aligned():
    rng = np.random.default_rng(0)
    for _ in range(60):
        machine, time_s, in_place_s = AlignmentState(Alerts(), 1.0), 0.0, -np.inf
        for finding in np.repeat(rng.choice(list(Finding), 30), rng.integers(1, 20, 30)):
            time_s, alarm = time_s + 0.2, machine.alarm
            machine.update(finding, time_s)
            in_place_s = time_s if finding is Finding.IN_PLACE else in_place_s
            assert machine.alarm >= alarm or finding is Finding.IN_PLACE
            assert machine.alarm <= alarm or finding in (Finding.MOVED, Finding.BODY_LOST)
            assert machine.state != 'aligned' or (time_s - in_place_s < 3 and not machine.alarm)
            assert machine.state == 'unknown' or finding not in BLIND


@pytest.mark.parametrize('rig', [Rig(), Rig.surround()], ids=['pinhole', 'fisheye'])
@pytest.mark.parametrize('turn', [(1, 0, 0), (0, -1, 0), (0, 0, 1)])
def test_a_turn_of_one_degree_is_noticed_within_five_seconds_and_measured(rig, turn):
    monitor = EgoMonitor()
    assert feed(monitor, bumped((0, 0, 0), rig), rig.camera)[-1].alignment.state == 'aligned'
    last = feed(monitor, bumped(turn, rig), rig.camera, 5)[-1].alignment
    assert last.state == 'misaligned'
    assert (last.yaw_deg, last.pitch_deg, last.roll_deg) == pytest.approx(turn, abs=0.3)


def test_a_move_refreshes_the_mask_darkness_keeps_the_alarm_and_a_return_clears_it(learned):
    before, moved = learned.body.mask, feed(learned, bumped((0, 3, 0), duration_s=4), start_s=5)
    alarmed = next(result for result in moved if result.alignment.state == 'misaligned')
    assert alarmed.ego.mask.sum() > 1.15 * before.sum()
    dark = [replace(truth, image=truth.image // 40) for truth in clean_drive()[:10]]
    assert feed(learned, dark, start_s=9)[-1].alignment.state == 'unknown'
    assert 'camera_misaligned' in learned.alerts.standing
    assert feed(learned, clean_drive(), start_s=11)[-1].alignment.state == 'aligned'
    assert not learned.alerts.standing


def test_a_move_made_while_off_is_noticed_and_only_the_service_accepts_it(learned, tmp_path):
    stored, monitor = (tmp_path / 'front.json').read_bytes(), EgoMonitor(reference_file=tmp_path / 'front.json')
    assert feed(monitor, bumped((0, 1, 0), duration_s=8))[-1].alignment.state == 'misaligned'
    assert (tmp_path / 'front.json').read_bytes() == stored
    monitor.relearn()
    assert feed(monitor, bumped((0, 1, 0), duration_s=7), start_s=8)[-1].alignment.state == 'aligned'
    assert (tmp_path / 'front.json').read_bytes() != stored == (tmp_path / 'front.json.previous').read_bytes()


def test_a_creep_over_ten_minutes_raises_the_alarm(learned):
    creep = Scenario(7, duration_s=600, fps=0.25, schedule=lambda t: Conditions(bump_deg=(0, round(t / 600, 1), 0)))
    states = [result.alignment.state for result in feed(learned, Drive(creep), start_s=5)]
    assert (states[20], states[-1]) == ('aligned', 'misaligned')


def test_a_body_that_leaves_the_picture_is_misaligned(learned):
    assert feed(learned, bumped((0, -14, 0), duration_s=8), start_s=5)[-1].alignment.state == 'misaligned'


def test_no_body_is_unknown_and_standing_still_teaches_nothing():
    bodiless = feed(EgoMonitor(), bumped((0, 0, 0), Rig(body_share=0)))
    assert {result.alignment.state for result in bodiless} == {'unknown'}
    parked = feed(EgoMonitor(), Drive(Scenario(7, duration_s=8, fps=5, speed_mps=0)))
    assert {result.alignment.state for result in parked} == {'learning'}
