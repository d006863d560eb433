"""`sightline scan`: a fleet's bags on a Dask cluster, ranked by what is wrong with their cameras."""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack
import csv
import hashlib
import heapq
from importlib import import_module
import io
import json
import logging
import math
import os
from pathlib import Path
import re
from typing import Any

import cv2
from distributed import as_completed, Client, LocalCluster

from sightline_core.errors import SightlineError
from sightline_core.files import read_json, shared_folder, write_atomically
from sightline_tools.offline.job import Job, Options
from sightline_tools.offline.outcome import Outcome
from sightline_tools.offline.output import progress, say
from sightline_tools.report.page import render
from sightline_tools.report.summary import CameraSummary
from sightline_tools.vehicle import adjusted, CameraSetup, load_vehicle, Vehicle

FORMAT_VERSION = 1
COLUMNS = ('bag', 'camera', 'frames', 'moved', 'failed_share', 'mean_miou', 'mean_glaze', 'verdict')
Row = dict[str, Any]


def _badness(outcome: Outcome) -> float | None:
    quality = outcome.quality
    return 1 - quality.miou if quality and outcome.frame and not math.isnan(quality.miou) else None


def _row(bag: Path, summary: CameraSummary, notes: list[str]) -> Row:
    means = {name: summary.series[name].mean for name in ('failure', 'miou', 'glaze')}
    figures = [None if mean is None else round(mean, 4) for mean in means.values()]
    values = str(bag), summary.setup.name, summary.frames, summary.raised['camera_misaligned'], *figures
    return {**dict(zip(COLUMNS, (*values, '; '.join([summary.verdict, *notes])))), 'trouble': bool(summary.raised)}


def scan_one(bag: Path, options: Options, export: int) -> tuple[list[Row], dict[str, bytes]]:
    """Return a row for each camera, and its worst frames as PNG files, no two from the same second."""
    cv2.setNumThreads(1)
    job = Job(bag, options)
    summaries = {name: CameraSummary(camera) for name, camera in job.cameras.items()}
    worst: defaultdict[str, dict[int, tuple[float, Outcome]]] = defaultdict(dict)
    for outcome in job:
        summaries[outcome.camera].add(outcome)
        if export and (badness := _badness(outcome)) is not None:
            kept, second = worst[outcome.camera], int(outcome.time_s)
            if badness > kept.get(second, (-1.0,))[0]:
                kept[second] = badness, outcome
                worst[outcome.camera] = dict(heapq.nlargest(export, kept.items(), key=lambda item: item[1][0]))
    chosen = (outcome for kept in worst.values() for _, outcome in kept.values())
    pictures = {
        f'{o.camera}-{o.index:06d}.png': cv2.imencode('.png', o.frame.full)[1].tobytes() for o in chosen if o.frame
    }
    return [_row(bag, summary, job.source.notes) for summary in summaries.values()], pictures


def _result_file(bag: Path, options: Options, export: int, out: Path) -> Path:
    """Name a result after all that it depends on, so that a changed bag, vehicle or network is scanned again."""
    files = sorted(bag.iterdir()) if bag.is_dir() else [bag] * bag.exists()
    for package in ('ego_mask_node', 'failure_monitor_node', 'lane_deglaze_node'):
        files += sorted(shared_folder(str(import_module(package).__file__), package, 'weights').glob('*.onnx'))
    stats = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    vehicle = options.vehicle and load_vehicle(options.vehicle)
    causes = str(bag), stats, vehicle, options.only, *options.settings, options.fps, export
    key = hashlib.sha256(repr(causes).encode(errors='replace')).hexdigest()[:12]
    return out / 'results' / f'{re.sub(r"[^A-Za-z0-9_-]", "_", bag.name)[:80]}-{key}.json'


def _rank(row: Row) -> tuple[Any, ...]:
    return -bool(row['moved']), -(row['failed_share'] or 0), -(row['mean_glaze'] or 0), row['bag'], row['camera']


def _write_table(rows: list[Row], out: Path) -> None:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for row in rows:  # A spreadsheet must not take a name for a formula.
        table.writerow(f"'{v}" if str(v).startswith(('=', '+', '-', '@')) else v for v in (row[c] for c in COLUMNS))
    write_atomically(out / 'fleet.csv', text.getvalue().encode(errors='replace'))
    render('fleet.html', out / 'fleet.html', title='scan', rows=rows)


def _client(stack: ExitStack, address: str | None, workers: int | None) -> Client:
    if address:
        return stack.enter_context(Client(address, timeout=15))
    cluster = LocalCluster(
        n_workers=workers or max((os.cpu_count() or 1) // 2, 2),
        threads_per_worker=1,
        host='127.0.0.1',
        dashboard_address=None,
        scheduler_kwargs={'dashboard': False, 'dashboard_address': '127.0.0.1:0'},
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(Client(stack.enter_context(cluster)))


def scan(bags: list[Path], options: Options, out: Path, address: str | None, workers: int | None, export: int) -> None:
    # A wrong vehicle file or flag is the user's to fix at once, and no bag's fault.
    vehicle = load_vehicle(options.vehicle) if options.vehicle else Vehicle('vehicle', [CameraSetup('camera', {})])
    adjusted(vehicle, options.only, options.settings)
    if options.vehicle and Path(options.vehicle).is_file():
        options = Options(str(Path(options.vehicle).absolute()), options.only, options.settings, options.fps)
    files = {bag.absolute(): _result_file(bag.absolute(), options, export, out) for bag in bags}
    todo = [bag for bag, file in files.items() if not file.exists()]
    rows = [row for bag, file in files.items() if bag not in todo for row in read_json(file, FORMAT_VERSION)['rows']]
    say(f'{len(files)} bags, {len(files) - len(todo)} of them done before')
    with ExitStack() as stack, progress(len(todo), 'scanning', 'bag') as bar:
        client = _client(stack, address, workers) if todo else None
        futures = {client.submit(scan_one, bag, options, export, pure=False): bag for bag in todo} if client else {}
        for future in as_completed(futures) if futures else ():
            bag = futures.pop(future)
            try:
                found, pictures = future.result()
            except Exception as error:  # Whatever a bag does to its worker costs that bag's row alone.
                cause = str(error) if isinstance(error, SightlineError) else f'{type(error).__name__}: {error}'
                rows.append(
                    {**dict(zip(COLUMNS, (str(bag), '', 0, 0, None, None, None, f'error: {cause}'))), 'trouble': True}
                )
            else:
                for name, picture in pictures.items():
                    write_atomically(out / 'images' / f'{files[bag].stem}-{name}', picture)
                write_atomically(files[bag], json.dumps({'version': FORMAT_VERSION, 'rows': found}).encode())
                rows += found
            bar.update()
    rows.sort(key=_rank)
    _write_table(rows, out)
    for row in rows:
        say(f'{row["bag"]}  {row["camera"]}  {row["verdict"]}')
    say(f'table: {out / "fleet.csv"}')
    say(f'page: {out / "fleet.html"}')
    if not any(row['frames'] for row in rows):
        raise SightlineError('no bag could be read')
