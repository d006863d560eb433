"""`python -m benchmarks.ego [single|refined|moves|unmoved]...`: the figures of docs/ego.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
import sys

import cv2
import numpy as np

from benchmarks import drives
from benchmarks.drives import Row, Timed
from ego_mask_node import Alignment, EgoMonitor
from sightline_core.camera import Camera
from sightline_core.frame import Frame
from sightline_tools.simulator import Conditions, Drive, Rig, Scenario
from training.data.folders import read_reference
from training.evaluation.ego import ego_iou, evaluate

FPS, MOVE_AT_S = 5.0, 6.0
RIGS = {'pinhole': Rig((960, 540)), 'fisheye': Rig.surround((960, 720))}


def drive(frames: Iterable[Timed], camera: Camera | None = None) -> tuple[EgoMonitor, list[tuple[float, Alignment]]]:
    monitor = EgoMonitor()
    results = [(time_s, monitor.process(Frame.of(picture, time_s, camera))) for time_s, picture in frames]
    return monitor, [(time_s, result.alignment) for time_s, result in results if result]


def first(states: list[tuple[float, Alignment]], state: str) -> float:
    return next((time_s for time_s, alignment in states if alignment.state == state), np.inf)


def single() -> Iterator[Row]:
    yield from evaluate(EgoMonitor().network.path, read_reference(drives.data(), 'val')).items()
    for name in drives.CLIPS[1:]:  # These show no body.
        masks = [drive([(0.0, picture)])[0].body for picture in drives.clip(name, 25)]
        yield f'{name}, share masked', float(np.mean([body.mask.mean() / 255 for body in masks if body]))


def _before_and_after(frames: list[Timed], label: np.ndarray) -> tuple[float, float]:
    bodies = [drive([(0.0, picture)])[0].body for _, picture in frames[:: len(frames) // 5]]
    refined = drive(frames)[0].refresh()
    assert refined is not None
    return float(np.mean([ego_iou(body.mask, label) for body in bodies if body])), ego_iou(refined.mask, label)


def _with_body() -> dict[str, tuple[list[np.ndarray], float]]:
    return {
        'clips/udacity-trees': (drives.clip('udacity-trees', 5), FPS),
        'glaze/udacity-harder': (drives.folder('glaze', 'udacity-harder'), 1.0),
        'lanes/culane': (drives.folder('lanes', 'culane', 'val'), 1.0),
    }


def refined() -> Iterator[Row]:
    for name, (frames, fps) in _with_body().items():
        label = drives.grey(drives.data(f'{name}.ego.png'))
        yield name, *_before_and_after(list(drives.forward_and_back(frames, fps, 10)), label)
    for name, rig in RIGS.items():
        runs = (list(Drive(Scenario(seed, rig, fps=FPS))) for seed in range(20, 24))
        ious = np.array([_before_and_after([(t.time_s, t.image) for t in run], run[0].ego) for run in runs])
        yield f'4 simulated {name} vehicles (worst {ious[:, 1].min():.3f})', *ious.mean(0)


def moves() -> Iterator[Row]:
    for name, rig in RIGS.items():
        for axis, turn in zip(('yaw', 'pitch', 'roll'), np.eye(3)):
            delays, errors = [], []
            for seed in (20, 21):

                def schedule(time_s: float, turn: np.ndarray = turn) -> Conditions:
                    return Conditions(bump_deg=tuple(turn * (time_s >= MOVE_AT_S)))

                frames = Drive(Scenario(seed, rig, MOVE_AT_S + 5.2, FPS, schedule=schedule))
                states = drive(((t.time_s, t.image) for t in frames), rig.camera)[1]
                last = states[-1][1]
                delays.append(first(states, 'misaligned') - MOVE_AT_S)
                errors.append(np.abs(np.array([last.yaw_deg, last.pitch_deg, last.roll_deg]) - turn).max())
            yield f'{name}, {axis} 1 deg', max(delays), float(np.max(errors))
    for name, (real, _) in _with_body().items():
        for way, (right, down) in {'up': (0, -1), 'down': (0, 1), 'right': (1, 0)}.items():
            played = drives.forward_and_back(real, FPS, 14)
            moved = ((t, drives.shifted(p, *(0.015 * len(p) * (t >= 8) * np.array([right, down])))) for t, p in played)
            yield f'{name}, 1.5% {way}', first(drive(moved)[1], 'misaligned') - 8, ''


def _wiper(picture: np.ndarray, time_s: float) -> np.ndarray:
    height, width = picture.shape[:2]
    angle = np.pi / 2 + 1.4 * np.sin(4.4 * time_s)
    tip = int(width / 2 + width * np.cos(angle)), int(1.1 * height - width * np.sin(angle))
    return cv2.line(picture.copy(), (width // 2, int(1.1 * height)), tip, (18, 18, 18), height // 14)


def unmoved() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    real = {name: frames for name, (frames, _) in _with_body().items()}
    for name, frames in {**real, **{name: drives.clip(name, 5) for name in drives.CLIPS[1:]}}.items():
        layer = drives.glaze_shape(frames[0].shape[1::-1], 3)
        troubles: list[Callable[[np.ndarray, float], np.ndarray]] = [
            lambda picture, time_s: picture,
            lambda picture, time_s: cv2.convertScaleAbs(picture, alpha=max(1 - time_s / 10, 0.08)),
            lambda picture, time_s, layer=layer: drives.glazed(picture, layer, time_s),  # type: ignore[misc]
            _wiper,
            lambda picture, time_s: drives.shifted(picture, *rng.normal(0, 0.003 * len(picture), 2)),
        ]
        cells = []
        for trouble in troubles:
            played = drives.forward_and_back(frames, FPS, 20)
            states = drive((t, trouble(p, t - 8) if t > 8 else p) for t, p in played)[1]
            aligned = np.mean([alignment.state == 'aligned' for time_s, alignment in states if time_s > 8])
            cells.append('ALARM' if first(states, 'misaligned') < np.inf else f'{aligned:.0%} aligned')
        yield name, first(states, 'aligned'), *cells


PARTS = {
    'single': (single, ('One frame', 'Value')),
    'refined': (refined, ('Drive', 'IoU of single frames', 'IoU after 10 s')),
    'moves': (moves, ('Move', 'Alarm after (s)', 'Error of the angles (deg)')),
    'unmoved': (unmoved, ('Clip', 'Aligned after (s)', 'As it is', 'Dusk', 'Glaze', 'Wiper', 'Vibration')),
}

if __name__ == '__main__':
    cv2.setNumThreads(1)
    for part in sys.argv[1:] or PARTS:
        drives.table(PARTS[part][1], PARTS[part][0]())
