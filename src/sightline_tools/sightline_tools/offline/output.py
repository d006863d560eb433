"""The files that a run writes."""

from __future__ import annotations

from collections.abc import Iterable
import json
from pathlib import Path
import sys

import cv2
import numpy as np
from tqdm import tqdm

from sightline_core.alerts import Alert
from sightline_core.errors import SightlineError
from sightline_tools.offline.job import Job
from sightline_tools.offline.outcome import Outcome, View
from sightline_tools.report.summary import CameraSummary

RATE_FRAMES = 8  # The video's rate is taken from this many.


def write_png(path: Path, picture: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode('.png', picture)[1].tobytes())


def say(text: str) -> None:
    """Print above the progress bar. Names from a bag cannot steer the terminal."""
    tqdm.write(''.join(letter if letter.isprintable() else '?' for letter in text))
    sys.stdout.flush()


def say_alert(time_s: float, camera: str, alert: Alert) -> None:
    say(f'{time_s:7.1f} s  {camera}  {"ALERT" if alert.active else "clear"} {alert.kind}: {alert.text}')


def progress(total: int, label: str, unit: str = 'frame') -> tqdm:
    return tqdm(total=total or None, desc=label, unit=unit, leave=False, mininterval=0.2 if sys.stderr.isatty() else 10)


class OverlayVideo:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._first: list[tuple[float, np.ndarray]] = []
        self._writer: cv2.VideoWriter | None = None

    def add(self, time_s: float, picture: np.ndarray) -> None:
        if self._writer:
            self._writer.write(picture if picture.shape[1::-1] == self._size else cv2.resize(picture, self._size))
            return
        self._first.append((time_s, picture))
        if len(self._first) == RATE_FRAMES:
            self._open()

    def _open(self) -> None:
        step_s = np.median(np.diff([time_s for time_s, _ in self._first])) if len(self._first) > 1 else 1.0
        height, width = self._first[0][1].shape[:2]
        self._size = max(width // 2 * 2, 16), max(height // 2 * 2, 16)
        fps = round(1 / float(np.clip(step_s, 1 / 120, 1)), 2)
        self._writer = cv2.VideoWriter(str(self.path.absolute()), cv2.VideoWriter_fourcc(*'mp4v'), fps, self._size)
        if not self._writer.isOpened():
            raise SightlineError(f'{self.path}: cannot write the overlay video')
        for time_s, picture in self._first:
            self.add(time_s, picture)
        self._first = []

    def close(self) -> None:
        if self._first:
            self._open()
        if self._writer:
            self._writer.release()


class CameraOutput:
    def __init__(self, folder: Path, summary: CameraSummary, save_images: bool, report: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._summary, self._save_images, self._view = folder, summary, save_images, View()
        self._lines = (folder / 'frames.jsonl').open('w', encoding='utf-8', buffering=1)
        self._video = OverlayVideo(folder / 'overlay.mp4') if report else None
        self._names: set[str] = set()

    def add(self, outcome: Outcome) -> None:
        self._lines.write(json.dumps(outcome.record(), separators=(',', ':')) + '\n')
        self._view.update(outcome)
        picture = None
        if self._video:
            picture = self._view.draw(outcome)
            self._video.add(outcome.time_s, picture)
        self._summary.add(outcome, picture)
        if self._save_images and (frame := outcome.frame):
            name = outcome.source if outcome.source and outcome.name in self._names else outcome.name
            self._names.update([name] if outcome.source else [])  # a.png and a.jpg must not share a file.
            pictures = {
                'ego_mask': self._view.ego and self._view.ego.mask,
                'segmentation': outcome.quality and outcome.quality.segmentation(frame.size),
                'error_map': outcome.quality and outcome.quality.error_map(frame.size),
                'deglazed': outcome.lanes and outcome.lanes.restored.applied_to(frame.full),
            }
            for kind, pixels in pictures.items():
                if isinstance(pixels, np.ndarray):
                    write_png(self._folder / kind / f'{name}.png', pixels)

    def close(self) -> None:
        self._lines.close()
        if self._video:
            self._video.close()
        if self._view.ego:
            write_png(self._folder / 'ego_mask.png', self._view.ego.mask)


def write_run(
    job: Job,
    outcomes: Iterable[Outcome],
    out: Path,
    save_images: bool = False,
    report: bool = True,
    alerts: bool = True,
) -> None:
    """Write everything under `out`, and say what was written."""
    summaries = {name: CameraSummary(camera) for name, camera in job.cameras.items()}
    outputs: dict[str, CameraOutput] = {}
    out.mkdir(parents=True, exist_ok=True)
    try:
        with progress(job.frame_count, 'writing' if not alerts else job.source.path.name) as bar:
            for outcome in outcomes:
                if (name := outcome.camera) not in outputs:
                    outputs[name] = CameraOutput(out / name, summaries[name], save_images, report)
                outputs[name].add(outcome)
                for alert in outcome.alerts if alerts else ():
                    say_alert(outcome.time_s, name, alert)
                bar.update()
    finally:
        for output in outputs.values():
            output.close()
    for note in job.source.notes:
        say(f'note: {note}')
    for name, summary in summaries.items():
        say(f'{name}: {summary.frames} frames; {summary.verdict}')
    if report:
        from sightline_tools.report.page import write_report

        write_report(out / 'report.html', job, list(summaries.values()))
        for name in outputs:
            say(f'overlay video: {out / name / "overlay.mp4"}')
        say(f'report: {out / "report.html"}')
    if not any(summary.usable for summary in summaries.values()):
        causes = [event.alert.text for summary in summaries.values() for event in summary.events]
        raise SightlineError(f'{job.source.path}: no frame could be used' + (f': {causes[0]}' if causes else ''))
