"""`python -m benchmarks.gpu [cuda|tensorrt]`: each network on a GPU, against its float32 answers on the CPU."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
import sys
import time

import numpy as np

from benchmarks import drives
from benchmarks.drives import Row
from ego_mask_node import EgoMonitor
from failure_monitor_node import QualityMonitor
from failure_monitor_node.classes import resize_ids
from lane_deglaze_node import LaneMonitor
from sightline_core.frame import resize
from sightline_core.network import Network
from sightline_core.parameters import NetworkParameters
from sightline_tools.simulator import Conditions, Drive, Scenario

Arrays = dict[str, np.ndarray]
# What is compared, for each network, and its mean difference.
DIFFERENCES = {
    'ego': ('share of pixels', lambda a, b: a['logits'].argmax(0) != b['logits'].argmax(0)),
    'segmenter': ('share of pixels', lambda a, b: a['classes'] != b['classes']),
    'monitor': ('mIoU', lambda a, b: np.abs(a['miou'] - b['miou'])),
    'lanes': ('share of the width', lambda a, b: np.abs(a['columns'] - b['columns'])[a['presence'] > 0.5]),
    'glaze': ('grey levels', lambda a, b: np.abs(a['light'] - b['light'])),
}


def _examples(network: Network) -> Iterator[Arrays]:
    for truth in Drive(Scenario(31, fps=2, schedule=lambda time_s: Conditions(glaze=0.5))):
        example = {'image': resize(truth.image, network.size)}
        if 'labels' in network.sizes:
            example['labels'] = resize_ids(truth.classes, network.sizes['labels'])
        yield example


def _ms(network: Network, example: Arrays) -> float:
    started = time.perf_counter()
    network(**example)
    return 1e3 * (time.perf_counter() - started)


def rows(provider: str) -> Iterator[Row]:
    for shipped in (network for make in (EgoMonitor, QualityMonitor, LaneMonitor) for network in make().networks):
        role, examples = shipped.metadata['role'], list(_examples(shipped))
        exact = Network(shipped.path, role, NetworkParameters(precision='float32'))
        expected, (unit, difference) = [exact(**example) for example in examples], DIFFERENCES[role]
        for precision in ('auto', 'float32'):
            network = Network(shipped.path, role, NetworkParameters(provider=provider, precision=precision))
            with ThreadPoolExecutor(4) as cameras:
                found = [call.result() for call in [cameras.submit(network, **example) for example in examples]]
            apart = np.concatenate([np.ravel(difference(*pair)) for pair in zip(expected, found)]).mean()
            times = [_ms(network, example) for example in examples * 20]
            yield role, network.precision, *np.percentile(times, (50, 99)), f'{apart:.2g} ({unit})'


if __name__ == '__main__':
    drives.table(('Network', 'Precision', 'Median (ms)', 'p99 (ms)', 'Mean difference'), rows([*sys.argv, 'cuda'][1]))
