from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml

from sightline_core.packets import Packet
from sightline_tools.simulator import Conditions, Drive, Scenario
from support.bags import frames, write_ros2
from support.drives import clean_drive, raised, records, write_pictures


@pytest.fixture
def pictures(tmp_path):
    return write_pictures(tmp_path / 'images', [truth.image for truth in clean_drive()[:3]])


def test_a_bag_gives_every_frame_the_alarm_and_the_files(bump_bag, sightline, tmp_path, private_ros_home):
    status, out, _ = sightline('run', bump_bag, '--out', tmp_path, '--vehicle', 'simulator')
    lines = records(tmp_path, 'front')
    assert status == 0 and 'ALERT camera_misaligned' in out
    assert [line['frame'] for line in lines] == list(range(90))
    assert all('lanes' in line and 'quality' in line for line in lines)
    assert 'ego' in lines[0] and 'ego' in lines[-1]
    assert lines[-2]['alignment']['pitch_deg'] == pytest.approx(1.5, abs=0.3)
    assert abs(lines[10]['lanes']['lateral_offset_m']) < 0.5
    assert cv2.VideoCapture(str(tmp_path / 'front/overlay.mp4')).get(cv2.CAP_PROP_FRAME_COUNT) == 90
    assert cv2.imread(str(tmp_path / 'front/ego_mask.png'))[-1, 320, 0] == 255
    assert not list(private_ros_home.iterdir())


def test_saved_images_are_at_input_size_and_mode_none_is_the_frame(pictures, sightline, tmp_path):
    out = tmp_path / 'out'
    sightline('run', pictures, '--out', out, '--save-images', '--no-report', '--set', 'lanes.deglaze=none')
    for kind in ('ego_mask', 'segmentation', 'error_map'):
        assert cv2.imread(str(out / 'camera' / kind / '2.png'), cv2.IMREAD_UNCHANGED).shape == (360, 640)
    assert np.array_equal(cv2.imread(str(out / 'camera/deglazed/1.png')), clean_drive()[1].image)
    assert not list(out.rglob('*.html')) + list(out.rglob('*.mp4'))


def test_stills_carry_nothing_over(sightline, tmp_path):
    folder = write_pictures(tmp_path / 'images', [clean_drive(seed, 0.2)[0].image for seed in (1, 2)])
    sightline('run', folder, '--out', tmp_path / 'both', '--stills', '--no-report')
    sightline('run', folder / '1.png', '--out', tmp_path / 'one', '--no-report')
    assert {**records(tmp_path / 'both')[1], 'frame': 0, 'stamp': 0} == records(tmp_path / 'one')[0]


def test_a_corrupt_picture_costs_only_itself_and_the_size_may_change(pictures, sightline, tmp_path):
    (pictures / '1.png').write_bytes(b'not a picture')
    write_pictures(pictures, [clean_drive()[3].image[:300, :400]], ['3.png'])
    assert sightline('run', pictures, '--out', tmp_path / 'out')[0] == 0
    lines = records(tmp_path / 'out')
    assert raised(lines) == ['bad_frame']
    assert (lines[1]['quality']['failure'], lines[1]['alignment']['state']) == (True, 'unknown')
    assert lines[2]['lanes']['lines'] and lines[3]['ego']['image_width'] == 400


def test_an_outside_segmentation_comes_from_a_folder_or_a_topic(pictures, sightline, tmp_path):
    labels = [truth.classes for truth in clean_drive()[:2]]
    write_pictures(tmp_path / 'labels', labels)
    sightline('run', pictures, '--out', tmp_path / 'a', '--segmentation', tmp_path / 'labels', '--only', 'quality')
    images = frames(3, '/camera/image_raw', 1)
    packets = [Packet(ids.ravel(), 'mono8', False, 640, 360, 640, stamp_ns=m[1]) for ids, m in zip(labels, images)]
    early_and_late = [('/segmenter/labels', p.stamp_ns + lag, p) for p, lag in zip(packets, (-5, 15 * 10**7))]
    bag = write_ros2(tmp_path / 'bag', sorted(images + early_and_late, key=lambda message: message[1]))
    sightline('run', bag, '--out', tmp_path / 'b', '--vehicle', 'outside_segmenter')
    from_folder, from_topic = records(tmp_path / 'a'), records(tmp_path / 'b', 'front')
    assert [line['quality'] for line in from_folder[:2]] == [line['quality'] for line in from_topic[:2]]
    assert raised(from_folder) == ['no_segmentation']


def test_glaze_stays_out_of_the_mask_and_lanes_stay_off_the_body(sightline, tmp_path):
    truths = list(Drive(Scenario(36, duration_s=8, fps=5, schedule=lambda time_s: Conditions(glaze=0.9))))
    folder = write_pictures(tmp_path / 'images', [truth.image for truth in truths])
    sightline('run', folder, '--out', tmp_path, '--fps', 5, '--only', 'ego,lanes', '--no-report')
    lines, mask = records(tmp_path), cv2.imread(str(tmp_path / 'camera/ego_mask.png'), 0)
    assert raised(lines) == ['glaze']
    assert (mask[truths[0].ego == 0] > 0).mean() < 0.005
    x, y = np.concatenate([line['points'] for line in lines[-1]['lanes']['lines']]).astype(int).T
    assert not mask[y - 2, x].any()


def test_the_state_folder_keeps_the_reference(bump_bag, sightline, tmp_path):
    for out in ('first', 'second'):
        sightline('run', bump_bag, '--out', tmp_path / out, '--state', tmp_path, '--only', 'ego', '--no-report')
    assert [records(tmp_path / out)[10]['alignment']['state'] for out in ('first', 'second')] == ['learning', 'aligned']


@pytest.mark.parametrize(
    ('arguments', 'cause'),
    [
        (['--vehicle', 'dashcom'], "did you mean 'dashcam'"),
        (['--vehicle', 'no/such.yaml'], 'No such file'),
        (['--set', 'ego.weights=gone.onnx'], 'gone.onnx: the weights of the ego network are missing'),
        (['--set', f'ego.weights={__file__}'], 'cannot load'),
        (['--set', 'lanes.deglaze=layer'], "did you mean 'layers'"),
        (['--set', 'lanes.provider=tensorrt'], 'tensorrt is not available'),
        (['--only', 'lane'], "did you mean 'lanes'"),
        (['--fps', '0'], 'outside'),
    ],
)
def test_a_mistake_gets_one_line(pictures, sightline, tmp_path, arguments, cause):
    status, _, complaint = sightline('run', pictures, '--out', tmp_path / 'out', *arguments)
    assert status == 2 and cause in complaint and '\n' not in complaint


@pytest.mark.parametrize('name', ['gone.mp4', 'a.mp4', 'a.mcap', 'a.db3', 'a.bag', 'a.jpg'])
def test_an_unreadable_input_gets_one_line(sightline, tmp_path, name):
    if name != 'gone.mp4':
        (tmp_path / name).write_text('nothing of the kind')
    status, _, complaint = sightline('run', tmp_path / name, '--out', tmp_path / 'out')
    assert status == 2 and name in complaint and '\n' not in complaint


def test_a_real_clip(data, sightline, tmp_path):
    sightline('run', data / 'clips/udacity-trees.mp4', '--out', tmp_path, '--no-report')
    lines = records(tmp_path)
    assert np.mean([{-1, 1} <= {line['position'] for line in frame['lanes']['lines']} for frame in lines]) >= 0.9
    mask, label = (
        cv2.imread(str(tmp_path / 'camera/ego_mask.png'), 0),
        cv2.imread(str(data / 'clips/udacity-trees.ego.png'), 0),
    )
    assert (mask[label == 1] > 0).mean() > 0.85 and (mask[label == 0] > 0).mean() < 0.01
    assert 'camera_misaligned' not in raised(lines)


def test_init_writes_a_vehicle_that_doctor_passes_and_never_overwrites(bump_bag, sightline, tmp_path):
    assert sightline('init', bump_bag, '--out', tmp_path / 'v.yaml')[0] == 0
    status, out, _ = sightline('doctor', bump_bag, '--vehicle', tmp_path / 'v.yaml')
    assert status == 0 and 'calibrated, plumb_bob' in out
    assert sightline('init', bump_bag, '--out', tmp_path / 'v.yaml')[0] == 2


def test_doctor_names_a_wrong_topic_and_a_wrong_encoding(bump_bag, sightline, tmp_path):
    status, out, _ = sightline('doctor', bump_bag, '--vehicle', 'dashcam')
    assert status == 1 and "did you mean '/camera/image_raw/compressed'" in out
    bag = write_ros2(tmp_path / 'bag', [(t, s, replace(packet, encoding='yuv411')) for t, s, packet in frames(1)])
    status, out, _ = sightline('doctor', bag)
    assert status == 1 and 'yuv411' in out


def test_calibrate_lowers_the_error_on_the_users_frames(sightline, tmp_path):
    write_pictures(tmp_path / 'images', [truth.image for truth in clean_drive()])
    write_pictures(
        tmp_path / 'classes', [np.where(truth.classes == 0, 0, 2).astype(np.uint8) for truth in clean_drive()]
    )
    assert sightline('calibrate', tmp_path, '--out', tmp_path / 'mine.onnx')[0] == 0
    for out, settings in (('was', []), ('now', ['--set', f'quality.weights={tmp_path / "mine.onnx"}'])):
        sightline('run', tmp_path / 'images/0.png', '--out', tmp_path / out, '--no-report', *settings)
    was, now = (records(tmp_path / out)[0]['quality']['miou'] for out in ('was', 'now'))
    assert now < min(was, 0.25)


def test_polygons_for_autoware_cover_the_mask(sightline, tmp_path):
    mask = clean_drive()[0].ego * 255
    write_pictures(tmp_path, [mask])
    sightline('polygons', tmp_path / '0.png', '--out', tmp_path / 'p.yaml')
    (polygon,) = yaml.safe_load((tmp_path / 'p.yaml').read_text())['polygons']
    points = (np.reshape(polygon['points'], (-1, 2)) * (639, 359)).round().astype(np.int32)
    assert polygon['normalized'] and (cv2.fillPoly(mask * 0, [points], 255) != mask).mean() < 0.003
