"""`python -m training.simulate FOLDER`: write simulated frames with their labels, as a plain data folder."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from sightline_tools.simulator import Conditions, Drive, Rig, Scenario
from sightline_tools.simulator.scenario import ramp

FIRST_SEED = 1000  # Tests and benchmarks drive the vehicles below this.
FRAMES_PER_DRIVE = 5


def _scenario(seed: int) -> Scenario:
    rng = np.random.default_rng(seed)
    if rng.random() < 0.3:
        rig = Rig.surround((560, 420), rng.choice([0, 0, 90, 180, -90]))
        rig = replace(rig, pitch_deg=rng.uniform(5, 50), body_share=rng.uniform(0.12, 0.35))
    else:
        size, fov_deg = (640, int(rng.choice([270, 360, 360, 480]))), rng.uniform(45, 115)
        pitch_deg = rng.uniform(-0.06, 0.16) * fov_deg * size[1] / 480
        body_share = rng.uniform(0.06, 0.25) * (rng.random() < 0.75)
        rig = Rig(size, False, fov_deg, rng.uniform(1.1, 2.3), pitch_deg, rng.normal(0, 2), body_share)
    light, fog, truck_m = 1 - 0.75 * rng.random() ** 3, 0.5 * rng.random() ** 3, rng.uniform(3, 12)
    return Scenario(
        seed,
        rig,
        truck_ahead_m=truck_m if rng.random() < 0.15 else None,
        schedule=lambda time_s: Conditions(light, fog, lanes_left=ramp(time_s, 20, 99, 12)),
    )


def write(folder: Path, seeds: range) -> None:
    for name in ('images', 'ego', 'classes'):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for seed in trange(seeds.start, seeds.stop, desc=folder.name):
        drive = Drive(_scenario(seed))
        for index, time_s in enumerate(np.random.default_rng(seed).uniform(0, 35, FRAMES_PER_DRIVE)):
            truth, stem = drive.render(time_s), f'{seed}-{index}'
            cv2.imwrite(str(folder / 'images' / f'{stem}.jpg'), truth.image)
            cv2.imwrite(str(folder / 'ego' / f'{stem}.png'), truth.ego)
            cv2.imwrite(str(folder / 'classes' / f'{stem}.png'), truth.classes)
            if abs(drive.rig.yaw_deg) < 45:
                rows = (' '.join(f'{value:.1f}' for value in line.ravel()) for line in truth.lines.values())
                (folder / 'images' / f'{stem}.lines.txt').write_text('\n'.join(rows) + '\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folder', type=Path)
    parser.add_argument('--drives', type=int, default=140)
    args = parser.parse_args()
    split = FIRST_SEED + args.drives
    write(args.folder / 'train', range(FIRST_SEED, split))
    write(args.folder / 'val', range(split, split + max(args.drives // 20, 1)))


if __name__ == '__main__':
    main()
