"""From each command's arguments to its work."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path

import cv2

from sightline_core.errors import SightlineError, unknown
from sightline_tools.offline.job import Job, Options
from sightline_tools.offline.output import say, write_run
from sightline_tools.offline.prefetch import prefetched

cv2.setNumThreads(1)  # The stages of a run work side by side already.


def _options(args: Namespace) -> Options:
    return Options(**{entry.name: getattr(args, entry.name) for entry in fields(Options) if entry.name in args})


def run(args: Namespace) -> None:
    job = Job(args.input, _options(args))
    busy = args.save_images or not args.no_report
    write_run(job, prefetched(iter(job)) if busy else job, args.out, args.save_images, not args.no_report)


def replay(args: Namespace) -> None:
    from sightline_tools.live import replay

    replay.replay(args.input, _options(args), args.rate, None if args.no_report else args.out, args.record)


def play(args: Namespace) -> None:
    from sightline_tools.live import replay

    replay.play_only(args.input, _options(args), args.rate, args.container)


def check(args: Namespace) -> int:
    from sightline_tools.regression.check import check

    out = args.out or Path('out', 'check', args.baseline.stem)
    failures = check(args.input, args.baseline, _options(args), out, args.update, args.junit)
    for line in failures or [f'wrote {args.baseline}' if args.update else f'passed: it matches {args.baseline}']:
        say(line)
    return int(bool(failures))


def scan(args: Namespace) -> None:
    from sightline_tools.scan import scan

    scan(args.bags, _options(args), args.out, args.cluster, args.workers, args.export)


def init(args: Namespace) -> None:
    from sightline_tools.starter import vehicle_text

    text = vehicle_text(args.input)
    if args.out == '-':
        print(text, end='')
        return
    with open(args.out, 'x', encoding='utf-8') as file:
        file.write(text)
    say(f'wrote {args.out}; pass it to `sightline run` as --vehicle')


def doctor(args: Namespace) -> int:
    from sightline_tools.doctor import examine

    findings = list(examine(args.input, args.vehicle))
    for level, text in findings:
        say(f'{level:7} {text}')
    return int(any(level == 'PROBLEM' for level, _ in findings))


def calibrate(args: Namespace) -> None:
    from sightline_tools.calibrate import calibrate

    say(calibrate(args.frames, args.segmentation, args.settings, args.out))


def polygons(args: Namespace) -> None:
    from sightline_tools.polygons import write_polygons

    say(f'wrote {write_polygons(args.mask, args.calibration, args.out)} polygons to {args.out}')


def simulate(args: Namespace) -> None:
    from sightline_tools.simulator import SCENARIOS
    from sightline_tools.simulator.recording import record

    if args.scenario not in SCENARIOS:
        raise SightlineError(unknown('scenario', args.scenario, SCENARIOS))
    scenario = SCENARIOS[args.scenario]
    record(scenario if args.seed is None else replace(scenario, seed=abs(args.seed)), args.bag)
    say(f'wrote {args.bag}')
