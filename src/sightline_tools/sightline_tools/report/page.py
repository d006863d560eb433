"""Renders the pages. They hold no script, and need no network."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from failure_monitor_node import QualityParameters
from sightline_core.files import write_atomically
from sightline_tools.offline.job import Job
from sightline_tools.report.summary import CameraSummary, STATES

WIDTH, HEIGHT = 1000, 100  # Of a chart's own coordinates.
LONGEST_JOIN_S = 2.0  # A line is broken where values are missing for longer.


@dataclass(frozen=True)
class Chart:
    title: str
    top: str
    line: str
    band: str
    mark: float | None = None


def _runs(rows: np.ndarray, span_s: float) -> list[np.ndarray]:
    return np.split(rows, np.flatnonzero(np.diff(rows[:, 0]) > max(LONGEST_JOIN_S, 1.5 * span_s)) + 1)


def _chart(
    summary: CameraSummary, name: str, title: str, top: float, unit: str, mark: float | None = None
) -> Chart | None:
    series = summary.series[name]
    rows = series.rows
    if not len(rows):
        return None
    if name == 'miou' and len(low := summary.series['low'].rows) == len(rows):
        rows[:, 1], rows[:, 3] = low[:, 1], summary.series['high'].rows[:, 3]
    top = max(top, float(np.ceil(rows[:, 3].max())))

    def path(times: np.ndarray, values: np.ndarray) -> str:
        x, y = times * WIDTH / max(summary.end_s, 0.1), HEIGHT * (1 - values / top)
        return 'M' + ' '.join(f'{a:.1f},{b:.1f}' for a, b in zip(x, y))

    runs = _runs(rows, series.span_s)
    line = ''.join(path(run[:, 0], run[:, 2]) + 'h0.1' for run in runs)
    band = ''.join(path(np.r_[run[:, 0], run[::-1, 0]], np.r_[run[:, 1], run[::-1, 3]]) + 'Z' for run in runs)
    return Chart(title, f'{top:g}{unit}', line, band, mark and HEIGHT * (1 - mark / top))


def _charts(summary: CameraSummary) -> list[Chart]:
    threshold = QualityParameters(**summary.setup.nodes.get('quality', {})).threshold
    charts = [
        _chart(summary, 'miou', 'Predicted mIoU, with its 90% interval', 1, '', threshold),
        _chart(summary, 'glaze', 'Glazed share of the road', 1, ''),
        _chart(summary, 'lines', 'Lane lines', 4, ''),
        _chart(summary, 'shift_px', 'Shift of the body', 10, ' px'),
    ]
    return [chart for chart in charts if chart]


def _states(summary: CameraSummary) -> list[tuple[float, str]]:
    """Return where each stretch of one alignment state begins. A span shows its worst state."""
    rows = summary.series['state'].rows
    starts = rows[np.diff(rows[:, 3], prepend=-1) != 0]
    return [(round(row[0] * WIDTH / max(summary.end_s, 0.1), 1), STATES[int(row[3])]) for row in starts]


def render(template: str, path: Path, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters['jpeg'] = lambda data: 'data:image/jpeg;base64,' + base64.b64encode(data).decode()
    environment.filters['clock'] = lambda time_s: f'{int(round(time_s, 1) // 60)}:{round(time_s, 1) % 60:04.1f}'
    write_atomically(path, environment.get_template(template).render(**values).encode(errors='replace'))


def write_report(path: Path, job: Job, cameras: list[CameraSummary]) -> None:
    alerts = sum(sum(camera.raised.values()) for camera in cameras)
    doubts = any(camera.doubts for camera in cameras)
    name = job.source.path.absolute().name
    values = {'charts': _charts, 'states': _states, 'alerts': alerts, 'doubts': doubts, 'notes': job.source.notes}
    render('report.html', path, title=name, cameras=cameras, **values)
