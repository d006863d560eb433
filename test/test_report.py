import os
import shutil
import subprocess

import pytest

from ego_mask_node import Alignment
from failure_monitor_node import Quality
from sightline_core.alerts import Alert
from sightline_tools.offline.job import Job
from sightline_tools.offline.outcome import Outcome
from sightline_tools.report.page import write_report
from sightline_tools.report.summary import CameraSummary
from support.bags import frames, write_ros2
from support.drives import clean_drive

NAME = '/cam/<img src=x onerror="document.title=1">'


@pytest.fixture
def report(sightline, tmp_path):
    assert sightline('run', write_ros2(tmp_path / 'bag', frames(3, NAME)), '--out', tmp_path, '--only', 'ego')[0] == 0
    return tmp_path / 'report.html'


def test_it_needs_no_network_keeps_names_as_text_and_claims_nothing_unseen(report):
    page = report.read_text()
    assert '&lt;img src=x' in page and '<img src=x' not in page and 'http' not in page.replace('http-equiv', '')[:4000]
    assert 'not all is confirmed' in page and 'alignment was never confirmed' in page


def test_chromium_shows_it(report, tmp_path):
    browser = shutil.which('chromium') or pytest.skip('chromium is not installed')
    flags = ['--headless', '--disable-gpu', '--no-first-run', '--disable-background-networking', '--disable-sync']
    flags += ['--disable-component-update', f'--user-data-dir={tmp_path / "profile"}', '--dump-dom']
    flags += ['--no-sandbox'] * (os.geteuid() == 0)
    dom = subprocess.run([browser, *flags, report.as_uri()], capture_output=True, text=True, timeout=90).stdout
    assert '<title>Sightline: bag</title>' in dom and dom.count('<img ') == 1


def test_an_hour_with_a_thousand_alerts_stays_small(bump_bag, tmp_path):
    job, picture = Job(bump_bag), clean_drive()[0].image
    summary = CameraSummary(job.cameras['camera'])
    for index in range(18000):
        alerts = [Alert('glaze', 1, index % 18 == 0, 'text')] * (index % 9 == 0)
        results = {'quality': Quality(0.6, 0.5, 0.7, False, []), 'alignment': Alignment('aligned', '', 0.5)}
        summary.add(Outcome('camera', index, 0, index / 5, alerts=alerts, **results), picture)
    write_report(tmp_path / 'report.html', job, [summary])
    page = (tmp_path / 'report.html').read_text()
    assert len(page) < 2_000_000 and '1000 alerts' in page
    assert 'href="#camera1-1"' in page and '<figure id="camera1-1">' in page
