"""`PYTHONPATH=test python -m benchmarks.fuzz [SECONDS]`: damaged messages through the decoder, in 2 GiB of memory."""

from __future__ import annotations

from importlib import import_module
from itertools import count
import resource
import sys
import time

import cv2
import numpy as np

from sightline_core.decoder import Decoder
from sightline_core.errors import BadFrameError
from sightline_core.packets import parse_packet

MEMORY_CAP_BYTES = 2 << 30


def main(duration_s: float) -> None:
    mutated = import_module('support.encodings').mutated
    cv2.setNumThreads(1)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    decoded, end_s = 0, time.monotonic() + duration_s
    for seed in count():
        try:
            packet = parse_packet(*mutated(np.random.default_rng(seed)))
            Decoder().decode(packet, (4, 4) if seed % 2 else None)
            decoded += 1
            Decoder().decode_ids(packet)
        except BadFrameError:
            pass
        except BaseException:
            print(f'seed {seed}', file=sys.stderr)
            raise
        if time.monotonic() > end_s:
            break
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f'{seed + 1} messages, {decoded} decoded, the others refused; peak memory {peak_mb:.0f} MB')


if __name__ == '__main__':
    main(float(sys.argv[1]) if sys.argv[1:] else 600.0)
