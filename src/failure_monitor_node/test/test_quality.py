import cv2
import numpy as np
import pytest

from failure_monitor_node import QualityMonitor, QualityParameters
from failure_monitor_node.calibration import Calibration
from failure_monitor_node.classes import frame_miou, read_class_map
from sightline_core.errors import SightlineError
from sightline_core.frame import Frame
from support.drives import clean_drive

NOISE = np.random.default_rng(0).integers(0, 256, (360, 640, 3), np.uint8)
COVERED = cv2.resize(NOISE[:2, :3] // 6 + np.uint8([10, 20, 70]), (640, 360), interpolation=cv2.INTER_CUBIC)


def outside(**parameters):
    return QualityMonitor(QualityParameters(outside=True, **parameters))


def test_a_frames_miou_leaves_out_stray_and_unlabelled_pixels():
    truth = np.repeat(np.uint8([0, 10, 255]), [400, 400, 200]).reshape(10, 100)
    ids = np.repeat(np.uint8([0, 10, 13, 2]), [500, 299, 1, 200]).reshape(10, 100)
    assert frame_miou(truth, ids) == pytest.approx((400 / 500 + 299 / 400) / 2)


@pytest.mark.parametrize('picture', [NOISE * 0, NOISE, COVERED], ids=['black', 'noise', 'covered'])
def test_a_picture_of_nothing_fails_whatever_its_labels(picture):
    assert QualityMonitor().process(Frame.of(picture)).failure
    assert outside().process_pair(Frame.of(picture), clean_drive()[0].classes).failure


@pytest.mark.parametrize('value', [0, 10, 255])
def test_a_constant_label_image_fails(value):
    assert outside().process_pair(Frame.of(clean_drive()[0].image), np.full((9, 16), value, np.uint8)).failure


def test_true_labels_pass_and_another_frames_fail(data):
    paths = sorted((data / 'cityscapes/val/images').iterdir())[::20]
    frames = [Frame.of(cv2.resize(cv2.imread(str(path)), (512, 256))) for path in paths]
    labels = [cv2.imread(str(path.parents[1] / 'classes' / f'{path.stem}.png'), 0) for path in paths]
    assert np.mean([outside().judge(*pair).failure for pair in zip(frames, labels)]) < 0.15
    assert np.mean([outside().judge(*pair).failure for pair in zip(frames, labels[1:])]) > 0.85


def test_the_error_map_shows_where_the_labels_are_wrong():
    truth = clean_drive()[0]
    ids = truth.classes.copy()
    ids[10:80, 220:420] = 0
    quality = outside().process_pair(Frame.of(truth.image), ids)
    errors = quality.error_map((640, 360))
    assert errors[20:70, 240:400].mean() > 128 > errors[220:270, 240:400].mean()
    assert quality.low <= quality.miou <= quality.high
    assert np.isnan(quality.class_iou[16]) and quality.class_iou[10] < 0.9


def test_other_ids_and_sizes_give_the_same_score(tmp_path):
    truth, path = clean_drive()[0], tmp_path / 'map.yaml'
    path.write_text('300: road\n302: building\n305: Pole\n308: 8\n309: terrain\n310: sky\n313: car\n314: truck\n')
    theirs = (truth.classes.astype(np.uint16) + 300).repeat(3, 0).repeat(3, 1)
    mapped = outside(class_map=str(path)).process_pair(Frame.of(truth.image), theirs)
    assert mapped.miou == pytest.approx(outside().process_pair(Frame.of(truth.image), truth.classes).miou, abs=0.02)
    path.write_text('1: raod\n')
    with pytest.raises(SightlineError, match="did you mean 'road'"):
        read_class_map(str(path))


def test_the_alert_does_not_flicker_and_a_silent_segmenter_raises_its_own():
    truth, monitor = clean_drive()[0], outside(threshold=0.2)
    pattern = [1, 0, 1, 0, 1] + [0] * 8 + [1, 0, 1, 0] + [1] * 8
    changes = []
    for index, good in enumerate(pattern):
        monitor.process_pair(Frame.of(truth.image, index / 10), truth.classes * good)
        changes += [(index, alert.active) for alert in monitor.alerts.take_changes()]
    assert changes == [(10, True), (22, False)]
    silent = [monitor.process(Frame.of(truth.image, second)) for second in (3, 4, 5)]
    assert silent[0] is None and silent[-1].failure and np.isnan(silent[-1].miou)
    assert list(monitor.alerts.standing) == ['no_segmentation']


def test_a_calibration_removes_a_bias_and_covers_nine_in_ten():
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.2, 0.8, 2000)
    true, raw = 0.8 * scores + 0.2 + rng.normal(0, 0.04, 2000), scores[:, None] + [0, -0.02, 0.02]
    calibration = Calibration.fit(raw[:200], true[:200])
    score, low, high = np.array([calibration.apply(*row) for row in raw]).T
    assert abs((score - true).mean()) < 0.01
    assert 0.85 < ((low <= true) & (true <= high)).mean() < 0.95
