"""Fixtures for the tests of every package."""

import os
from pathlib import Path

import cv2
import pytest

# Live tests stay on this machine, in a domain of their own.
os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'
os.environ['ROS_DOMAIN_ID'] = str(60 + os.getpid() % 40)
cv2.setNumThreads(1)


@pytest.fixture(autouse=True)
def private_ros_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp('ros_home')
    monkeypatch.setenv('ROS_HOME', str(home))
    return home


@pytest.fixture(scope='session')
def data():
    folder = Path(os.environ.get('SIGHTLINE_DATA', ''))
    if not (folder / 'clips').is_dir():
        pytest.skip('SIGHTLINE_DATA does not name the reference data')
    return folder


@pytest.fixture(scope='session')
def bump_bag(tmp_path_factory):
    """Nine simulated seconds at 10 Hz. The camera is knocked at 5 s."""
    from sightline_tools.simulator import Conditions, Scenario
    from sightline_tools.simulator.recording import record

    path = tmp_path_factory.mktemp('bags') / 'bump.mcap'
    record(Scenario(7, duration_s=9, fps=10, schedule=lambda t: Conditions(bump_deg=(0, 1.5 * (t >= 5), 0))), path)
    return path


@pytest.fixture
def sightline(capsys):
    """Run the command in this process. Gives its status, what it printed, and its last line of complaint."""
    from sightline_tools.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return status, captured.out, captured.err.rpartition('\r')[2].strip()

    return run
