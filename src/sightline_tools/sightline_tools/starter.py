"""`sightline init`: a commented vehicle file from a bag's topics."""

from __future__ import annotations

from pathlib import Path
import re

from sightline_tools.inputs import open_input
from sightline_tools.inputs.cameras import discover
from sightline_tools.vehicle import CameraSetup, FORMAT_VERSION

LABEL_TOPIC = re.compile(r'segment|semantic|label|mask', re.IGNORECASE)
NOT_FORWARD = re.compile(r'^(?!.*front).*(rear|back|side|left|right)', re.IGNORECASE)


def _quoted(text: str) -> str:
    return text if re.fullmatch(r'/[\w/]*', text, re.ASCII) else '"' + re.sub(r'[^A-Za-z0-9_/]', '_', text) + '"'


def _camera(camera: CameraSetup, label_topics: list[str], alone: bool) -> list[str]:
    info = camera.topics.get('camera_info')
    off = '# ' if not alone and NOT_FORWARD.search(camera.topics['image']) else ''
    return [
        f'  {camera.name}:',
        f'    image: {_quoted(camera.topics["image"])}',
        f'    camera_info: {_quoted(info)}'
        if info
        else '    # calibration: camera.yaml  # For angles, and lanes in metres.',
        *(
            f'    # segmentation: {_quoted(topic)}  # Judge this in place of the built-in segmenter.'
            for topic in label_topics
        ),
        '    ego: {}  # Masks the body, and notices a moved camera.',
        '    quality: {threshold: 0.5}  # A predicted mIoU under this is a failure.',
        f'    {off}lanes: {{}}  # For forward cameras. With no /tf_static, add mount_height_m, mount_pitch_deg.',
    ]


def vehicle_text(path: Path) -> str:
    source = open_input(path)
    found = discover(source).cameras
    cameras = [camera for camera in found if not LABEL_TOPIC.search(camera.topics['image'])] or found
    labels = [camera.topics['image'] for camera in found if camera not in cameras]
    lines = [
        '# A node runs when its key is there, and its values are its parameters.',
        *('# Note: ' + ''.join(filter(str.isprintable, note)) for note in source.notes),
        f'version: {FORMAT_VERSION}',
        'name: my_vehicle  # Alignment references are stored under this name, so give each vehicle its own.',
        'cameras:',
        *(line for camera in cameras for line in _camera(camera, labels, len(cameras) == 1)),
    ]
    return '\n'.join(lines) + '\n'
