import json
import shutil

import numpy as np
import pytest

from support.drives import write_pictures
from training.data.catalogue import read_sources
from training.data.lane_labels import lines_from_mask, slot_columns
from training.data.samples import load
from training.evaluation.lanes import count_matches

PICTURE = np.zeros((4, 6, 3), np.uint8)


def put(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            write_pictures(path.parent, [content], [path.name])


def row(*values):
    return np.array([values] * 4, np.uint8)


def first(root, reader, split='train'):
    return load(read_sources([f'{reader}:{root}'], split)[0].samples[0])


def test_cityscapes(tmp_path):
    put(tmp_path, {'leftImg8bit/train/ulm/ulm_0_1_leftImg8bit.png': PICTURE})
    with pytest.raises(ValueError, match=r'ulm_0_1_gtFine_labelIds\.png is missing'):
        first(tmp_path, 'cityscapes')
    put(tmp_path, {'gtFine/train/ulm/ulm_0_1_gtFine_labelIds.png': row(1, 2, 7, 24, 26, 33)})
    maps = first(tmp_path, 'cityscapes').maps
    assert (maps['classes'][0].tolist(), maps['ego'][0].tolist()) == ([255, 255, 0, 11, 13, 18], [1, 2, 0, 0, 0, 0])


def test_bdd100k(tmp_path):
    put(tmp_path, {'images/10k/val/a.jpg': PICTURE, 'labels/sem_seg/masks/val/a.png': row(0, 1, 2, 10, 18, 255)})
    assert first(tmp_path, 'bdd100k', 'val').maps['classes'][0].tolist() == [0, 1, 2, 10, 18, 255]


def test_comma10k(tmp_path):
    mask = row((32, 32, 64), (0, 0, 255), (96, 128, 128), (102, 255, 0), (255, 0, 204), (255, 0, 204))
    put(
        tmp_path, {'imgs/0_a1.png': PICTURE, 'masks/0_a1.png': mask, 'imgs2/b9.png': PICTURE, 'masks2/b9.png': mask * 0}
    )
    maps = first(tmp_path, 'comma10k').maps
    assert (maps['ego'][0].tolist(), maps['lines'][0].tolist()) == ([0, 0, 0, 0, 1, 1], [0, 1, 0, 0, 0, 0])
    assert not first(tmp_path, 'comma10k', 'val').maps['ego'].any()


def test_woodscape(tmp_path):
    shapes = [
        {'tags': [tag], 'segmentation': [[0, y], [5, y], [5, y + 1], [0, y + 1]]}
        for tag, y in (('sky', 0), ('ego_vehicle', 2))
    ]
    entry = {'00001_FV.json': {'image_width': 6, 'image_height': 4, 'annotation': shapes}}
    put(tmp_path, {'rgb_images/00001_FV.png': PICTURE, 'instance_annotations/00001_FV.json': json.dumps(entry)})
    assert first(tmp_path, 'woodscape', 'val').maps['ego'][:, 0].tolist() == [0, 0, 1, 1]


def test_culane(tmp_path):
    clip = 'driver_23_30frame/0.MP4'
    files = {
        f'{clip}/00030.jpg': PICTURE,
        f'{clip}/00030.lines.txt': '-1.5 4 2 1 \n',
        'list/train.txt': f'/{clip}/00030.jpg\n',
    }
    put(tmp_path, files)
    assert first(tmp_path, 'culane').lanes[0].tolist() == [[-1.5, 4], [2, 1]]


def test_tusimple(tmp_path):
    entry = {'lanes': [[-2, 3, 2], [-2, -2, -2]], 'h_samples': [1, 2, 3], 'raw_file': 'clips/0313-1/60/20.jpg'}
    put(tmp_path, {entry['raw_file']: PICTURE, 'label_data_0313.json': json.dumps(entry) + '\n'})
    assert [lane.tolist() for lane in first(tmp_path, 'tusimple').lanes] == [[[3, 2], [2, 3]]]


@pytest.mark.parametrize(
    ('label', 'cause'),
    [
        (None, 'is missing'),
        (row(0, 1), 'is 2x4, but its image is 256x144'),
        (np.full((144, 256), 7, np.uint8), 'the id 7'),
    ],
)
def test_a_missing_or_mismatched_label_is_named_before_training(folder, tmp_path, label, cause):
    copy = shutil.copytree(folder, tmp_path / 'copy')
    (copy / 'ego/3.png').unlink()
    put(copy, {} if label is None else {'ego/3.png': label})
    with pytest.raises(ValueError, match=f'ego/3.png .*{cause}'):
        read_sources([str(copy)], 'train')


def test_a_mask_of_paint_becomes_lines_in_their_slots():
    y, x = np.mgrid[:360, :640]
    mask = np.any([(np.abs(x - 320 - slope * (y - 150)) < 5) & (y > 165) for slope in (-1.2, 1.3, 3.8)], 0)
    columns = slot_columns(lines_from_mask(mask.astype(np.uint8)), (640, 360), 360)
    assert columns[0].max() == -1
    assert (columns[1:, 220] * 640).tolist() == pytest.approx([236, 411, 586], abs=4)


def test_lane_f1_matches_one_to_one_within_the_scene():
    line, scene = np.array([[800.0, 300], [800, 580]]), np.ones((590, 1640), bool)
    assert count_matches([line + (5, 0), line - (5, 0), line + (200, 0)], [line], scene).tolist() == [1, 3, 1]
    assert count_matches([line + (14, 0)], [line], scene).tolist() == [0, 1, 1]
    scene[400:] = False
    assert count_matches([np.array([[800.0, 300], [800, 400]])], [line], scene).tolist() == [1, 1, 1]
