from pathlib import Path
import subprocess
import sys

import cv2
import pytest
import torch

from sightline_tools.simulator import Scenario
from sightline_tools.simulator.recording import record
from support.drives import clean_drive, records
from training import loop
from training.export import installed_path
from training.harvest import harvest
from training.losses import classes_loss
from training.recipes.ego import Ego
from training.weights import read_checkpoint


def weights(path):
    return read_checkpoint(path)['network']


def test_two_processes_give_the_gradients_of_one(tmp_path):
    script = Path(__file__).with_name('one_step.py')
    subprocess.run([sys.executable, script, tmp_path / 'one'], check=True)
    torchrun = [sys.executable, '-m', 'torch.distributed.run', '--standalone', '--local-addr', '127.0.0.1']
    subprocess.run([*torchrun, '--nproc-per-node', '2', script, tmp_path / 'two'], check=True)
    one, two = (torch.load(tmp_path / name / 'gradients.pt') for name in ('one', 'two'))
    assert one.abs().max() > 0 and torch.allclose(one, two, atol=1e-5)


def test_a_killed_run_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, 'SAVE_EVERY_STEPS', 2)
    assert train('ego', '--no-install', out='whole', steps=4) == 0
    with monkeypatch.context() as patch:
        factor = Ego.rate_factor

        def interrupted(recipe, progress):
            if progress > 0.6:
                raise KeyboardInterrupt
            return factor(recipe, progress)

        patch.setattr(Ego, 'rate_factor', interrupted)
        assert train('ego', '--no-install', out='cut', steps=4) == 130
    assert train('ego', '--no-install', out='cut', steps=4) == 0
    whole, cut = weights(tmp_path / 'whole/last.pt'), weights(tmp_path / 'cut/last.pt')
    assert all(torch.allclose(whole[name], cut[name], atol=1e-6) for name in whole)


def test_workers_make_the_same_examples(train, tmp_path):
    for workers in '01':
        assert train('seed', '--workers', workers, out=workers) == 0
    alone, helped = (weights(tmp_path / workers / 'last.pt') for workers in '01')
    assert all(torch.equal(alone[name], helped[name]) for name in alone)


def test_a_run_that_is_out_of_time_ends_its_schedule_and_stays_ended(train, tmp_path):
    for _ in range(2):
        assert train('glaze', '--minutes', 1e-9, '--no-install', steps=1000) == 0
        assert read_checkpoint(tmp_path / 'run/last.pt')['step'] == 1


def test_a_worse_network_is_installed_only_by_force(train, tmp_path, capsys):
    (target := tmp_path / 'ego.onnx').write_bytes(shipped := installed_path('ego').read_bytes())
    assert train('ego', '--install-to', target) == 1
    assert 'not installed' in capsys.readouterr().err and target.read_bytes() == shipped
    assert train('ego', '--install-to', target, '--force') == 0
    assert target.read_bytes() == (tmp_path / 'run/ego.onnx').read_bytes()


def test_training_can_start_from_a_shipped_network(train, sightline, folder, tmp_path):
    assert train('ego', '--init', installed_path('ego'), '--learning-rate', 1e-5, '--no-install', steps=1) == 0
    sightline('run', folder / 'images/0.png', '--out', tmp_path, '--set', f'ego.weights={tmp_path / "run/ego.onnx"}')
    assert min(y for contour in records(tmp_path)[0]['ego']['contours'] for _, y in contour) == pytest.approx(
        115, abs=8
    )


def test_a_named_opinion_replaces_that_of_the_monitor_that_is_trained_on(train, tmp_path):
    assert train('segmenter', '--no-install', out='opinion', steps=1) == 0
    options = f'segmenter={installed_path("segmenter")}', 'others=', f'opinion={tmp_path / "opinion/last.pt"}'
    flags = (word for option in options for word in ('--set', option))
    assert train('monitor', '--init', installed_path('monitor'), '--no-install', *flags, steps=1) == 0
    held, given = weights(tmp_path / 'run/last.pt'), weights(tmp_path / 'opinion/last.pt')
    assert torch.equal(held['opinion.head.weight'], given['head.weight'])


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / 'ran',)

    torch.save({'version': 1, 'network': Trap()}, tmp_path / 'a.pt')
    with pytest.raises(ValueError, match='more than tensors'):
        read_checkpoint(tmp_path / 'a.pt')
    assert not (tmp_path / 'ran').exists()


def test_coarse_labels_do_not_push_people_down():
    logits = torch.zeros(2, 19, 4, 4, requires_grad=True)
    classes_loss(logits, torch.zeros(2, 8, 8, dtype=torch.uint8), torch.tensor([True, False])).backward()
    assert logits.grad[0, 11].abs().max() == 0 < logits.grad[1, 11].min()


def test_a_drive_becomes_labelled_frames_but_not_across_a_knock(bump_bag, tmp_path):
    record(Scenario(7, duration_s=8, fps=5), tmp_path / 'clean.mcap')
    assert harvest(tmp_path / 'clean.mcap', tmp_path / 'set') >= 4
    label = cv2.imread(str(next((tmp_path / 'set/ego').iterdir())), 0)
    assert (label == clean_drive()[0].ego)[label != 255].mean() > 0.99
    assert harvest(bump_bag, tmp_path / 'other') == 0
