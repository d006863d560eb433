from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from sightline_core.camera import Camera, camera_from_info, Mount, read_calibration
from sightline_core.errors import SightlineError
from sightline_core.transforms import StaticTransforms
from sightline_tools.bag_writer import camera_info_of

MODELS = {
    'plumb_bob': (-0.25, 0.08, 0.001, -0.002, -0.01),
    'rational_polynomial': (0.4, -0.05, 0.001, 0.001, 0.002, 0.7, 0.02, 0.001),
    'equidistant': (0.03, -0.01, 0.002, 0.0),
}
FILE = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500.0, 0, 320, 0, 500, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0.001, 0, 0, 0, 0]}
"""


def camera(model='plumb_bob'):
    return Camera((640, 480), (500.0, 510.0), (322.0, 238.0), model, MODELS[model])


@pytest.mark.parametrize('model', MODELS)
def test_projection_is_opencvs_and_rays_undo_it(model):
    lens, pixels = camera(model), np.random.default_rng(0).random((50, 2)) * (640, 480)
    rays = lens.rays(pixels)
    project = cv2.fisheye.projectPoints if model == 'equidistant' else cv2.projectPoints
    theirs = project(rays[None], np.zeros(3), np.zeros(3), lens.matrix, np.array(lens.distortion))[0]
    assert np.abs(theirs.reshape(-1, 2) - pixels).max() < 0.01
    assert np.abs(lens.project(rays) - pixels).max() < 0.01


def test_camera_info_follows_rep_104():
    info = camera_info_of(camera(), 0, '')
    assert camera_from_info(info) == camera()
    info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height = 100, 40, 400, 200
    info.binning_x = info.binning_y = 2
    cut = camera_from_info(info)
    assert (cut.size, cut.focal, cut.centre) == ((200, 100), (250, 255), (110.75, 98.75))
    info.k = np.zeros(9)
    assert camera_from_info(info) is None


@pytest.mark.parametrize(
    'content',
    [FILE.replace('\n', '\r\n').encode('utf-8-sig'), FILE.encode('utf-16'), FILE.replace('0.001', '1e-3').encode()],
)
def test_a_calibration_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / 'a').write_text(FILE)
    (tmp_path / 'b').write_bytes(content)
    assert read_calibration(tmp_path / 'b') == read_calibration(tmp_path / 'a')


@pytest.mark.parametrize(
    ('was', 'now', 'cause'),
    [
        ('plumb_bob', 'plum_bob', "did you mean 'plumb_bob'"),
        ('image_width', 'image_widht', "image_widht.*did you mean 'image_width'"),
    ],
)
def test_a_wrong_calibration_names_its_cause(tmp_path, was, now, cause):
    (tmp_path / 'a').write_text(FILE.replace(was, now))
    with pytest.raises(SightlineError, match=cause):
        read_calibration(tmp_path / 'a')


def test_real_calibrations_load(data):
    for path in sorted((data / 'calibration').glob('*.yaml')):
        lens = read_calibration(path)
        pixels = np.array([[0.2, 0.2], [0.5, 0.9], [0.9, 0.6]]) * lens.size
        assert np.abs(lens.project(lens.rays(pixels)) - pixels).max() < 0.05


def test_a_mount_comes_from_a_chain_of_transforms():
    def link(parent, child, xyz, xyzw):
        parts = SimpleNamespace(**dict(zip('xyz', xyz))), SimpleNamespace(**dict(zip('xyzw', xyzw)))
        transform = SimpleNamespace(translation=parts[0], rotation=parts[1])
        return SimpleNamespace(header=SimpleNamespace(frame_id=parent), child_frame_id=child, transform=transform)

    tilt, transforms = np.radians(10) / 2, StaticTransforms()
    links = [link('base_link', 'cam', (1, 0, 1.5), (0, np.sin(tilt), 0, np.cos(tilt)))]
    transforms.add(SimpleNamespace(transforms=[*links, link('cam', 'optical', (0, 0, 0), (-0.5, 0.5, -0.5, 0.5))]))
    found, wanted = transforms.mount('optical', 'base_link'), Mount.at((1, 0, 1.5), pitch_deg=10)
    assert np.allclose(found.optical_to_ground, wanted.optical_to_ground)
    assert np.allclose(found.position_m, wanted.position_m)
    assert transforms.mount('optical', 'map') is None
