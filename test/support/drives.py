"""Simulated frames, and the results of runs."""

from functools import cache
import json

import cv2

from sightline_core.frame import Frame
from sightline_tools.simulator import Drive, Scenario


@cache
def clean_drive(seed=7, duration_s=6.0, fps=5.0):
    return list(Drive(Scenario(seed, duration_s=duration_s, fps=fps)))


def feed(algorithm, truths, camera=None, start_s=0.0):
    results = (algorithm.process(Frame.of(truth.image, start_s + truth.time_s, camera)) for truth in truths)
    return [result for result in results if result]


def records(out, camera='camera'):
    return [json.loads(line) for line in (out / camera / 'frames.jsonl').read_text().splitlines()]


def raised(lines):
    return [alert['kind'] for line in lines for alert in line['alerts'] if alert['active']]


def write_pictures(folder, pictures, names=None):
    folder.mkdir(parents=True, exist_ok=True)
    for index, picture in enumerate(pictures):
        path = folder / (names[index] if names else f'{index}.png')
        path.write_bytes(cv2.imencode(path.suffix.lower(), picture)[1].tobytes())
    return folder
