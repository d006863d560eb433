import pytest
import torch

from sightline_tools.simulator import Drive, Rig, Scenario
from support.drives import write_pictures
from training.__main__ import main

torch.set_num_threads(1)


@pytest.fixture(scope='session')
def folder(tmp_path_factory):
    """Twelve simulated frames with every kind of label."""
    root = tmp_path_factory.mktemp('frames')
    truths = list(Drive(Scenario(5, Rig((256, 144)), 6, 2)))
    for name, key in (('images', 'image'), ('ego', 'ego'), ('classes', 'classes')):
        write_pictures(root / name, [getattr(truth, key) for truth in truths])
    for index, truth in enumerate(truths):
        rows = (' '.join(map(str, line.ravel())) for line in truth.lines.values())
        (root / 'images' / f'{index}.lines.txt').write_text('\n'.join(rows))
    return root


@pytest.fixture
def train(folder, tmp_path):
    def train(recipe, *flags, out='run', steps=2):
        shared = ['--data', folder, '--out', tmp_path / out, '--steps', steps, '--batch-size', 2, '--no-pretrained']
        return main([str(word) for word in (recipe, *shared, '--device', 'cpu', '--float32', *flags)])

    return train
