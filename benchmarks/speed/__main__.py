"""`python -m benchmarks.speed FOLDER [PART...]`: the figures of docs/speed.md. FOLDER holds the papers' networks."""

from __future__ import annotations

from pathlib import Path
import sys

import cv2

from benchmarks import drives
from benchmarks.speed import command, library, topics

LIVE = ('Frames with lanes', 'Median (ms)', 'p99 (ms)', 'Cores', 'Memory (MB)')
PARTS = {
    'ratios': (library.ratios, ('Node', 'Against', 'Ours (ms)', 'Theirs (ms)', 'Times as fast')),
    'stages': (library.stages, ('Node', 'Shrinking (ms)', 'Networks (ms)', 'All else (ms)')),
    'sizes': (library.sizes, ('Median / p99 (ms)', *library.NODES)),
    'modes': (library.modes, ('Mean / median / p99 (ms)', 'Clear windshield', 'Glazed')),
    'folders': (
        command.folders,
        ('JPEG folder', 'Wall (ms)', 'CPU (ms)', 'Half-size decode (ms)', 'VGG-16 trunk (ms)', 'Times as fast'),
    ),
    'video': (command.video, ('720p video', 'Times real time', 'First result (s)', 'Cores', 'Peak memory (MB)')),
    'lengths': (command.lengths, ('Frames in the bag', 'Time (s)', 'After the first result (s)', 'Peak memory (MB)')),
    'graphs': (topics.graphs, ('Cameras', *LIVE)),
    'soak': (topics.soak, ('Minutes', *LIVE)),
}

if __name__ == '__main__':
    cv2.setNumThreads(1)
    for part in sys.argv[2:] or [name for name in PARTS if name != 'soak']:
        drives.table(PARTS[part][1], PARTS[part][0](Path(sys.argv[1])))
