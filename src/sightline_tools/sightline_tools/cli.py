"""The `sightline` command's arguments. Each command's work is imported only when it runs."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from importlib import import_module
import os
from pathlib import Path
import signal
import sys
from typing import Any

from sightline_core.errors import SightlineError

ROS_PACKAGES = ('rclpy', 'sightline_interfaces', 'ament_index_python', 'builtin_interfaces')
OPTIONAL = {
    **dict.fromkeys(ROS_PACKAGES, 'ROS 2 and the built workspace; `sightline run` needs neither'),
    'distributed': "Dask: pip install 'dask[distributed]'",
    'onnx': 'the package onnx: pip install onnx',
}
ARGUMENTS: dict[str, dict[str, Any]] = {
    'input': {'type': Path, 'metavar': 'INPUT', 'help': 'a bag, a video, a folder of images or one image'},
    '--vehicle': {'metavar': 'FILE', 'help': 'a vehicle file or an example; default: all nodes on every image stream'},
    '--only': {'metavar': 'NODES', 'help': 'some of ego,quality,lanes'},
    '--set': {
        'dest': 'settings',
        'action': 'append',
        'default': [],
        'metavar': 'NODE.KEY=VALUE',
        'help': 'a parameter',
    },
    '--fps': {'type': float, 'metavar': 'N', 'help': "a folder's rate (default 10), or another for a video"},
    '--state': {'type': Path, 'metavar': 'DIR', 'help': 'where alignment references are kept; default: nowhere'},
    '--segmentation': {'type': Path, 'metavar': 'DIR', 'help': 'judge these label images, named as their frames are'},
    '--rate': {'type': float, 'default': 1.0, 'help': 'speed of play; 1 is real time'},
}
JOB = ('--vehicle', '--only', '--set', '--fps')


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog='sightline', description="Makes a vehicle's cameras trustworthy.")
    commands = parser.add_subparsers(dest='command', required=True, metavar='COMMAND')

    def command(name: str, summary: str, *shared: str) -> Callable[..., Any]:
        sub = commands.add_parser(name, help=summary, description=summary)
        for flag in shared:
            sub.add_argument(flag, **ARGUMENTS[flag])
        return sub.add_argument

    add = command('run', 'run on recorded input, with no ROS', 'input', *JOB, '--segmentation', '--state')
    add('--out', type=Path, required=True, metavar='DIR')
    add('--stills', action='store_true', help='treat each image as another vehicle')
    add('--save-images', action='store_true', help='write masks, segmentations, error maps and deglazed frames')
    add('--no-report', action='store_true', help='skip the report and the overlay video')

    add = command('replay', 'play input through the real nodes, over DDS', 'input', *JOB, '--state', '--rate')
    add('--out', type=Path, default=Path('out/replay'), metavar='DIR', help='default: out/replay')
    add('--no-report', action='store_true', help='write nothing under --out')
    add('--record', type=Path, metavar='BAG', help='write inputs and outputs to a rosbag2 folder or an .mcap file')

    add = command('play', 'publish input for nodes that are already started', 'input', *JOB, '--rate')
    add('--container', action='store_true', help='they share one process')

    add = command('check', 'compare a bag with its baseline', 'input', *JOB, '--segmentation')
    add('--baseline', type=Path, required=True, metavar='FILE')
    add('--update', action='store_true', help='write the baseline')
    add('--out', type=Path, metavar='DIR', help="for junit.xml and pictures; default: out/check/<baseline's name>")
    add('--junit', type=Path, metavar='FILE', help='another place for the JUnit XML')

    add = command('scan', "rank a fleet's bags", *JOB)
    add('bags', type=Path, nargs='+', metavar='BAG')
    add('--out', type=Path, required=True, metavar='DIR')
    add('--cluster', metavar='ADDRESS', help='a Dask scheduler; default: workers on this machine')
    add('--workers', type=int, help='how many local ones; default: one for every two cores, and at least two')
    add('--export', type=int, default=0, metavar='N', help="save each camera's N worst frames, for labelling")

    add = command('init', "write a vehicle file from a bag's topics", 'input')
    add('--out', default='vehicle.yaml', metavar='FILE', help='default: vehicle.yaml; - prints it')

    add = command('doctor', 'say why nothing comes out', '--vehicle')
    add('input', type=Path, nargs='?', metavar='INPUT', help='check this input; default: the live topics')

    add = command('calibrate', 'fit the quality score and its interval to labelled frames', '--segmentation', '--set')
    add('frames', type=Path, metavar='DIR', help='holds images/ and classes/')
    add('--out', type=Path, required=True, metavar='FILE', help='the calibrated network, for quality.weights')

    add = command('polygons', "write a mask as the polygons of Autoware's ego mask")
    add('mask', type=Path, metavar='PNG', help='the ego_mask.png of a run')
    add('--out', type=Path, required=True, metavar='FILE')
    add('--calibration', type=Path, metavar='FILE', help='undistort the polygons with this camera_info YAML')

    add = command('simulate', 'write a simulated drive as a bag')
    add('bag', type=Path, metavar='BAG')
    add('--scenario', default='demo', help='demo, clean, bump, glaze or fisheye')
    add('--seed', type=int, help='another road and vehicle')
    return parser


def _interrupt(number: int, frame: object) -> None:
    for ending in (signal.SIGINT, signal.SIGTERM):  # A second one must not cut the tidying short.
        signal.signal(ending, signal.SIG_IGN)
    raise SystemExit(128 + number)


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    # Libraries that print their own complaints, or keep idle threads spinning.
    for name, value in (('OPENCV_FFMPEG_LOGLEVEL', '-8'), ('OPENCV_LOG_LEVEL', 'OFF'), ('OPENBLAS_NUM_THREADS', '1')):
        os.environ.setdefault(name, value)
    handlers = {number: signal.signal(number, _interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return getattr(import_module('sightline_tools.commands'), args.command)(args) or 0
    except SightlineError as error:
        cause = str(error)
    except OSError as error:
        cause = f'{error.filename}: {error.strerror}' if error.filename else str(error)
    except ModuleNotFoundError as error:
        if str(error.name).partition('.')[0] not in OPTIONAL:
            raise
        cause = f'{args.command} needs {OPTIONAL[str(error.name).partition(".")[0]]}'
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    print('sightline: ' + ''.join(letter if letter.isprintable() else ' ' for letter in cause), file=sys.stderr)
    return 2


if __name__ == '__main__':
    sys.exit(main())
