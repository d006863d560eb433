"""Starts a vehicle's nodes as processes, and makes sure that they end."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
import ctypes
from pathlib import Path
import signal
import subprocess
import sys

import yaml

from sightline_tools.live.graph import NodeSpec

PR_SET_PDEATHSIG = 1
STOP_S = 10.0


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def start_node(spec: NodeSpec, folder: Path) -> subprocess.Popen[bytes]:
    """Its own session keeps Ctrl-C from it, so that it is stopped once, and in order."""
    parameters = folder / f'{spec.camera}-{spec.key}.yaml'
    document = {'/**': {'ros__parameters': spec.parameters}}
    parameters.write_text(yaml.safe_dump(document), encoding='utf-8')
    arguments = ['-r', f'__ns:={spec.namespace}', *spec.remap_arguments, '--params-file', str(parameters)]
    command = [sys.executable, '-m', f'{spec.package}.node', '--ros-args', *arguments, '--log-level', 'error']
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, preexec_fn=_end_with_parent)


def stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(STOP_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def running(specs: list[NodeSpec], folder: Path) -> Iterator[list[subprocess.Popen[bytes]]]:
    processes: list[subprocess.Popen[bytes]] = []
    try:
        processes.extend(start_node(spec, folder) for spec in specs)
        yield processes
    finally:
        stop(processes)
