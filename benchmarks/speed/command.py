"""`sightline run`, as a user starts it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
import subprocess
import sys
import tempfile
import time

import cv2
import psutil

from benchmarks.drives import looped, Row
from benchmarks.speed.library import network_ms
from benchmarks.speed.pictures import packets, PAPER_SIZE, pictures, SIZES
from sightline_core.camera import Size
from sightline_tools.bag_writer import BagWriter, serialized

FEW, MANY = 20, 420
VIDEO_FPS, VIDEO_S = 25, 20


@dataclass(frozen=True)
class Cost:
    wall_s: float
    first_s: float  # Until the first line of results.
    cpu_s: float
    peak_mb: float


def cost(given: Path, *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, '-m', 'sightline_tools.cli', 'run', str(given), '--out', out, *flags]
        lines, started = Path(out, 'camera', 'frames.jsonl'), time.perf_counter()
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        first_s = cpu_s = peak = 0.0
        while process.poll() is None:
            if not first_s and lines.exists() and lines.stat().st_size:
                first_s = time.perf_counter() - started
            with suppress(psutil.Error):
                cpu_s, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
            time.sleep(0.02)
        assert process.returncode == 0, command
        return Cost(time.perf_counter() - started, first_s, cpu_s, peak / 1e6)


def _folder_ms(size: Size) -> tuple[float, float, float]:
    """Return a frame's wall and CPU time with start-up taken out, and the time of a half-size decode."""
    given, costs = packets(size, 'jpeg'), []
    with tempfile.TemporaryDirectory() as folder:
        for count in (FEW, MANY):
            for index in range(count):
                Path(folder, f'{index}.jpg').write_bytes(looped(given, index).data)
            costs.append(cost(Path(folder), '--only', 'lanes', '--no-report'))
    started = time.perf_counter()
    for packet in given:
        cv2.imdecode(packet.data, cv2.IMREAD_REDUCED_COLOR_2)
    decode_ms = 1e3 * (time.perf_counter() - started) / len(given)
    few, many = costs
    return 1e3 * (many.wall_s - few.wall_s) / (MANY - FEW), 1e3 * (many.cpu_s - few.cpu_s) / (MANY - FEW), decode_ms


def folders(papers: Path) -> Iterator[Row]:
    trunk_ms = network_ms(papers / 'vgg_trunk.onnx')
    for size in SIZES:
        wall_ms, cpu_ms, decode_ms = _folder_ms(size)
        yield '{}x{}'.format(*size), wall_ms, cpu_ms, decode_ms, trunk_ms, trunk_ms / (cpu_ms - decode_ms)


def video(papers: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, given = Path(folder, 'drive.mp4'), pictures((1280, 720))
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*'mp4v'), VIDEO_FPS, (1280, 720))
        for index in range(VIDEO_FPS * VIDEO_S):
            writer.write(looped(given, index))
        writer.release()
        for name, flags in (('with report and video', ()), ('--no-report', ('--no-report',))):
            spent = cost(path, *flags)
            yield name, VIDEO_S / spent.wall_s, spent.first_s, spent.cpu_s / spent.wall_s, spent.peak_mb


def lengths(papers: Path) -> Iterator[Row]:
    given = packets(PAPER_SIZE, 'jpeg')
    for count in (200, 2000):
        with tempfile.TemporaryDirectory() as folder:
            with BagWriter(path := Path(folder, 'drive.mcap')) as bag:
                for index in range(1, count + 1):
                    packet = replace(looped(given, index), stamp_ns=index * 10**9 // 30)
                    bag.write('/camera/image_raw/compressed', packet.stamp_ns, *serialized(packet))
            spent = cost(path)
            yield count, spent.wall_s, spent.wall_s - spent.first_s, spent.peak_mb
