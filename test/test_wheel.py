import os
from pathlib import Path
import subprocess
import sys

from support.drives import raised, records

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_elsewhere_with_neither_ros_nor_torch(bump_bag, tmp_path):
    hidden = ('PYTHONPATH', 'AMENT_PREFIX_PATH', 'LD_LIBRARY_PATH', 'VIRTUAL_ENV')
    environment = {name: value for name, value in os.environ.items() if name not in hidden}

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    run(sys.executable, '-m', 'venv', 'venv')
    installed = run('venv/bin/pip', 'install', '--no-compile', ROOT)
    assert installed.returncode == 0, installed.stderr
    assert not {'torch', 'rclpy'} & set(run('venv/bin/pip', 'list').stdout.split())
    ran = run('venv/bin/sightline', 'run', bump_bag, '--out', 'out', '--vehicle', 'simulator')
    assert ran.returncode == 0, ran.stderr
    assert 'camera_misaligned' in raised(records(tmp_path / 'out', 'front'))
    assert 'camera_misaligned' in (tmp_path / 'out/report.html').read_text()
    assert 'needs ROS 2' in run('venv/bin/sightline', 'replay', bump_bag).stderr
