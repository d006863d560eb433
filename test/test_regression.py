from dataclasses import replace
import json
from pathlib import Path
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from sightline_core.metadata import with_metadata
from sightline_core.packets import Packet
from sightline_tools.offline.job import Job
from support.bags import frames, write_ros2
from support.drives import clean_drive

BASELINE = Path(__file__).with_name('baselines') / 'bump.json'


@pytest.fixture
def checked(sightline, tmp_path):
    bag = write_ros2(tmp_path / 'bag', frames(25, shrink=1))
    flags = '--baseline', tmp_path / 'baseline.json', '--out', tmp_path / 'out'
    assert sightline('check', bag, *flags, '--update')[0] == 0
    return bag, flags


def test_the_simulated_drive_matches_its_baseline(bump_bag, sightline, tmp_path):
    status, out, _ = sightline('check', bump_bag, '--baseline', BASELINE, '--out', tmp_path)
    assert status == 0, out
    assert ElementTree.parse(tmp_path / 'junit.xml').getroot().get('failures') == '0'


@pytest.mark.parametrize(('axis', 'quantity'), [(0, 'mask_columns'), (1, 'left_line_x')])
def test_a_shifted_picture_fails_and_is_shown(checked, sightline, tmp_path, axis, quantity):
    moved = [Packet.of_picture(np.roll(truth.image, 9, axis)).data for truth in clean_drive()]
    messages = [(t, stamp, replace(packet, data=data)) for (t, stamp, packet), data in zip(frames(25, shrink=1), moved)]
    status, out, _ = sightline('check', write_ros2(tmp_path / 'moved', messages), *checked[1])
    assert status == 1 and 'FAILED camera camera, at ' in out and f' s, {quantity}: ' in out
    assert list((tmp_path / 'out').glob('camera-*s.jpg'))
    assert ElementTree.parse(tmp_path / 'out/junit.xml').find(f"testcase[@name='{quantity}']/failure") is not None


def test_other_weights_fail_and_are_named(checked, sightline, tmp_path):
    bag, flags = checked
    with_metadata(Job(bag).weights['camera.monitor'], tmp_path / 'other.onnx', calibration={'offset': -0.2})
    status, out, _ = sightline('check', bag, *flags, '--set', f'quality.weights={tmp_path / "other.onnx"}')
    assert status == 1 and 'the predicted mIoU is' in out and "differ from the baseline's: camera.monitor" in out


def test_a_missing_or_newer_baseline_is_refused(bump_bag, sightline, tmp_path):
    assert '--update' in sightline('check', bump_bag, '--baseline', tmp_path / 'b.json')[2]
    (tmp_path / 'b.json').write_text(json.dumps({'version': 2}))
    assert 'version 2' in sightline('check', bump_bag, '--baseline', tmp_path / 'b.json')[2]


def test_the_fixture_works_in_a_users_suite(checked, tmp_path):
    (tmp_path / 'test_mine.py').write_text(
        "def test_same(sightline_check): sightline_check('bag', 'baseline.json')\n"
        "def test_other(sightline_check): sightline_check('bag', 'baseline.json', only='ego')\n"
    )
    command = [sys.executable, '-m', 'pytest', '-q', 'test_mine.py']
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert '1 failed, 1 passed' in out and '--sightline-update' in out
