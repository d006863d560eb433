"""The algorithms called from Python, and the papers' networks beside them. All run on one thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
import time
from typing import Any
from unittest.mock import patch

import numpy as np
import onnxruntime

from benchmarks.drives import looped, Row
from benchmarks.speed.pictures import packets, PAPER_SIZE, SIZES
from ego_mask_node import EgoMonitor
from failure_monitor_node import QualityMonitor
from lane_deglaze_node import LaneMonitor, LaneParameters
from sightline_core.algorithm import Algorithm
from sightline_core.decoder import Decoder
from sightline_core.frame import Frame
from sightline_core.network import Network
from sightline_core.packets import Packet

# Each node with the time between the frames that it gets. At these, ego and quality do all their work on every one.
NODES: dict[str, tuple[Callable[[], Algorithm[Any]], float]] = {
    'ego': (EgoMonitor, 1.0),
    'quality': (QualityMonitor, 0.1),
    'lanes': (LaneMonitor, 1 / 30),
}
RIVALS = (('ego', ('unet',)), ('quality', ('espnet', 'miounet')), ('lanes', ('scnn',)), ('lanes', ('twinlitenet',)))
WARM_UP = 20


def network_ms(path: Path) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(str(path), options, ['CPUExecutionProvider'])
    feed = {item.name: np.random.default_rng(0).random(item.shape, np.float32) for item in session.get_inputs()}
    times = []
    for _ in range(6):
        started = time.perf_counter()
        session.run(None, feed)
        times.append(time.perf_counter() - started)
    return 1e3 * float(np.median(times[1:]))


def frame_ms(algorithm: Algorithm[Any], given: Sequence[Packet], step_s: float, count: int = 150) -> np.ndarray:
    size, times = Decoder().size(given[0]), []
    for index in range(WARM_UP + count):
        started = time.perf_counter()
        result = algorithm.process(Frame(looped(given, 3 * index if step_s > 0.05 else index), size, index * step_s))
        times.append(time.perf_counter() - started)
        assert result is not None
    return 1e3 * np.array(times[WARM_UP:])


def _figures(times: np.ndarray) -> tuple[float, ...]:
    return float(times.mean()), *np.percentile(times, (50, 99)).tolist()


def ratios(folder: Path) -> Iterator[Row]:
    for node, names in RIVALS:
        if all((folder / f'{name}.onnx').exists() for name in names):
            make, step_s = NODES[node]
            ours = frame_ms(make(), packets(PAPER_SIZE, 'raw'), step_s).mean()
            theirs = sum(network_ms(folder / f'{name}.onnx') for name in names)
            yield node, ' + '.join(names), ours, theirs, theirs / ours


def sizes(folder: Path) -> Iterator[Row]:
    for size in SIZES:
        for encoding in ('raw', 'jpeg'):
            given = packets(size, encoding)
            timed = (frame_ms(make(), given, step_s, 100) for make, step_s in NODES.values())
            yield '{}x{} {}'.format(*size, encoding), *('{1:.1f} / {2:.1f}'.format(*_figures(t)) for t in timed)


def modes(folder: Path) -> Iterator[Row]:
    drives = [packets(PAPER_SIZE, 'raw', glaze) for glaze in (0.0, 0.9)]
    for mode in ('none', 'fill', 'fill_flow', 'layers'):
        timed = (frame_ms(LaneMonitor(LaneParameters(deglaze=mode)), given, 1 / 30) for given in drives)
        yield mode, *('{:.1f} / {:.1f} / {:.1f}'.format(*_figures(times)) for times in timed)


def stages(folder: Path) -> Iterator[Row]:
    spent_s = {'resize': 0.0, 'networks': 0.0}

    def counted(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **named: Any) -> Any:
            spent_s[name] -= time.perf_counter()
            result = call(*arguments, **named)
            spent_s[name] += time.perf_counter()
            return result

        return timed

    given, count = packets(PAPER_SIZE, 'raw'), 300
    with (
        patch.object(Frame, 'resized', counted('resize', Frame.resized)),
        patch.object(Network, '__call__', counted('networks', Network.__call__)),
    ):
        for node, (make, step_s) in NODES.items():
            spent_s.update(resize=0.0, networks=0.0)
            whole = frame_ms(make(), given, step_s, count).mean()
            parts = [1e3 * spent / (count + WARM_UP) for spent in spent_s.values()]
            yield node, *parts, whole - sum(parts)
