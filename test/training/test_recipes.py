import pytest
import torch

from support.drives import records
from training.export import installed_path
from training.networks.espnet import hue, MiouNet
from training.networks.scnn import Scnn
from training.recipes.paper_miounet import modified_loss

SEGMENTER = f'segmenter={installed_path("segmenter")}'
SMALL = 'size=96x64'
CASES = [
    ('ego', [], 'ego.weights'),
    ('segmenter', [], 'quality.segmenter_weights'),
    ('monitor', [SEGMENTER, 'others='], 'quality.weights'),
    ('lanes', [], 'lanes.weights'),
    ('glaze', [], 'lanes.glaze_weights'),
    ('unet', [SMALL], 'ego.weights'),
    ('espnet', [SMALL], 'quality.segmenter_weights'),
    ('deeplab', [SMALL, 'backbone=resnet18'], 'quality.segmenter_weights'),
    ('miounet', [SMALL, SEGMENTER], 'quality.weights'),
    ('miounet', [SMALL, SEGMENTER, 'loss=mse', 'input=rgbhue', 'dense=16', 'weather=rain_haze'], 'quality.weights'),
    ('scnn', [SMALL], 'lanes.weights'),
    ('scnn', [SMALL, 'backbone=resnet18', 'deglaze=fill_flow'], 'lanes.weights'),
]


@pytest.mark.parametrize(('recipe', 'options', 'parameter'), CASES, ids=[case[0] for case in CASES])
def test_from_data_to_a_file_that_its_node_runs(train, sightline, folder, tmp_path, recipe, options, parameter):
    weights, node = tmp_path / 'new.onnx', parameter.partition('.')[0]
    assert train(recipe, '--install-to', weights, *(word for option in options for word in ('--set', option))) == 0
    flags = '--out', tmp_path, '--only', node, '--set', f'{parameter}={weights}', '--save-images'
    assert sightline('run', folder / 'images', *flags)[0] == 0
    result = records(tmp_path)[0][node]
    if recipe == 'miounet':
        assert 0 < result['miou'] < 1 and (result['low'], result['class_iou']) == (None, [None] * 19)
        assert not (tmp_path / 'camera/error_map').exists()


def test_a_seed_run_starts_another(train, tmp_path):
    assert train('seed', out='seed') == 0
    assert train('lanes', '--init', tmp_path / 'seed/last.pt', '--no-install') == 0


@pytest.mark.parametrize('recipe', ['ego', 'segmenter', 'lanes'])
def test_a_large_network_teaches_the_small_one_and_is_never_installed(train, tmp_path, recipe):
    assert train(recipe, '--set', 'network=large', '--install-to', tmp_path / 'a.onnx', out='large', steps=1) == 0
    assert not list(tmp_path.rglob('*.onnx'))
    assert train(recipe, '--set', f'teacher={tmp_path / "large/last.pt"}', '--no-install', steps=1) == 0


def test_the_papers_loss_size_and_hue():
    assert modified_loss(torch.tensor([0.05, -0.25])).item() == pytest.approx((0.0025 + 0.5) / 2)
    with torch.device('meta'):
        assert sum(p.numel() for p in MiouNet((1024, 512), 'seg', 256).parameters()) == pytest.approx(42e6, rel=0.01)
    colours = torch.tensor([[0, 0, 255], [0, 255, 0], [255, 0, 0], [255, 0, 255]])
    assert hue(colours).tolist() == pytest.approx([0, 1 / 3, 2 / 3, 5 / 6])


def test_scnn_passes_messages_to_every_corner():
    network, maps = Scnn((96, 64), 'resnet18', False), torch.zeros(1, 128, 8, 12)
    maps[..., 4, 6] = 1
    assert network.pass_messages(maps)[0, :, ::7, ::11].sum(0).min() > 0
