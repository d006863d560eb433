from pathlib import Path
import resource
import signal
import subprocess
import sys

import numpy as np
import pytest

from ego_mask_node import EgoMonitor
from ego_mask_node.reference import Reference
from support.drives import clean_drive, feed

VERSION_1 = Path(__file__).with_name('reference_v1.json')


def test_a_reference_of_version_1_still_confirms_its_camera(tmp_path):
    (tmp_path / 'front.json').write_bytes(VERSION_1.read_bytes())
    assert feed(EgoMonitor(reference_file=tmp_path / 'front.json'), clean_drive()[:8])[-1].alignment.state == 'aligned'


@pytest.mark.parametrize(
    'spoil',
    [lambda b: b[:500], lambda b: b'', lambda b: b.replace(b'0.1', b'0.2'), lambda b: b.replace(b'n": 1', b'n": 9')],
    ids=['cut', 'empty', 'changed', 'newer'],
)
def test_a_corrupt_reference_is_reported_and_never_relearned(tmp_path, spoil):
    (path := tmp_path / 'front.json').write_bytes(content := spoil(VERSION_1.read_bytes()))
    monitor = EgoMonitor(reference_file=path)
    assert feed(monitor, clean_drive())[-1].alignment.state == 'unknown'
    assert str(path) in monitor.alerts.standing['bad_reference'].text
    assert path.read_bytes() == content


def test_a_full_disk_is_reported_and_the_save_is_tried_again(tmp_path):
    monitor, limits = EgoMonitor(reference_file=tmp_path / 'front.json'), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        state = feed(monitor, clean_drive())[-1].alignment.state
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (state, list(monitor.alerts.standing), list(tmp_path.iterdir())) == ('aligned', ['reference_not_saved'], [])
    feed(monitor, clean_drive()[:2], start_s=20)
    assert Reference.load(tmp_path / 'front.json').size == (480, 270)
    assert not monitor.alerts.standing


def test_a_folder_that_cannot_be_written_is_reported():
    monitor = EgoMonitor(reference_file=Path('/proc/sightline/front.json'))
    feed(monitor, clean_drive())
    assert 'restart' in monitor.alerts.standing['reference_not_saved'].text


def test_a_kill_during_a_save_leaves_the_old_reference(tmp_path):
    (path := tmp_path / 'front.json').write_bytes(VERSION_1.read_bytes())
    script = (
        'import os, pathlib, sys; from sightline_core.files import write_atomically;'
        'os.fsync = lambda file: os.kill(os.getpid(), 9); write_atomically(pathlib.Path(sys.argv[1]), b"new")'
    )
    assert subprocess.run([sys.executable, '-c', script, path]).returncode == -signal.SIGKILL
    assert np.array_equal(Reference.load(path).points, Reference.load(VERSION_1).points)
