from contextlib import suppress

import numpy as np
import pytest
import yaml

from sightline_core.errors import SightlineError
from sightline_tools.live.graph import node_specs
from sightline_tools.live.rviz import layout
from sightline_tools.vehicle import adjusted, bringup_folder, load_vehicle, vehicle_document

FILE = """name: shuttle
cameras:
  front:
    image: /camera/front/image_raw
    bit_depth: 12
    ego:
    quality: {threshold: 1.0, class_map: ids.yaml}
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / 'v.yaml').write_bytes(content.encode() if isinstance(content, str) else content)
        return load_vehicle(tmp_path / 'v.yaml')

    return load


@pytest.mark.parametrize(
    'content',
    [
        FILE.replace('\n', '\r\n'),
        FILE.encode('utf-8-sig'),
        FILE.encode('utf-16'),
        FILE.replace('1.0', '1'),
        FILE.replace('1.0', '1e0').replace('12', "'12'"),
        FILE.replace('ego:', 'ego: {}  # on').replace(' /camera', ' camera'),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(load, content):
    assert repr(load(content)) == repr(load(FILE))


@pytest.mark.parametrize(
    ('was', 'now', 'cause'),
    [
        ('threshold', 'treshold', "cameras.front.quality: unknown key 'treshold'; did you mean 'threshold'"),
        ('ego', 'egoo', "did you mean 'ego'"),
        ('cameras', 'camera', "did you mean 'cameras'"),
        ('1.0', '50', 'outside 0 to 1'),
        ('1.0', '.nan', 'outside 0 to 1'),
        ('1.0', 'high', 'expected a number'),
        ('ego:', 'ego: false', 'expected'),
        ('    ego:', '\tego:', 'line 6.*tab'),
        ('    ego:', '    ego:\n    ego:', 'twice'),
        ('  front', '  ../up', "camera's name"),
        ('shuttle', '../../etc', 'no slash'),
        ('/camera/front', '/../front', 'topic name'),
        ('name: shuttle', 'version: 2', 'version 2'),
    ],
)
def test_a_mistake_is_named_in_one_line(load, was, now, cause):
    with pytest.raises(SightlineError, match=cause) as error:
        load(FILE.replace(was, now))
    assert '\n' not in str(error.value)


def test_any_typo_gives_a_vehicle_that_reads_back_or_a_named_mistake(load):
    rng, loaded = np.random.default_rng(0), 0
    for _ in range(400):
        letters = list(FILE)
        for at in rng.integers(len(letters), size=rng.integers(1, 3)):
            letters[at] = rng.choice(['', *' \n:{}[]-#&*!"1.a?|%'])
        vehicle = None
        with suppress(SightlineError):
            vehicle = load(''.join(letters))
        if vehicle:
            loaded += 1
            assert load(yaml.safe_dump(vehicle_document(vehicle))) == vehicle
    assert loaded > 20


def test_paths_count_from_the_file_and_flags_override_it(load, tmp_path):
    vehicle = adjusted(load(FILE), 'quality', ['quality.threshold=0.3', 'timeout_s=9'])
    assert vehicle.cameras[0].nodes == {'quality': {'threshold': 0.3, 'class_map': str(tmp_path / 'ids.yaml')}}
    assert vehicle.cameras[0].stream == {'bit_depth': '12', 'timeout_s': 9.0}


@pytest.mark.parametrize('name', [path.stem for path in bringup_folder('vehicles').glob('*.yaml')])
def test_each_example_has_an_rviz_overlay_for_each_node(name):
    vehicle = load_vehicle(name)
    topics = {display['Topic']['Value'] for display in layout(vehicle)['Visualization Manager']['Displays'][1:]}
    assert topics == {'/sightline/markers', *(f'{s.namespace}/{s.key}/overlay' for s in node_specs(vehicle, ''))}
