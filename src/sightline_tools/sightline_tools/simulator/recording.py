"""A simulated drive as a bag."""

from __future__ import annotations

from pathlib import Path

import cv2

from sightline_core.packets import Packet
from sightline_tools.bag_writer import BagWriter, camera_info_of, serialized
from sightline_tools.offline.output import progress
from sightline_tools.simulator import Drive, Scenario

IMAGE_TOPIC, INFO_TOPIC, FRAME_ID = '/camera/image_raw/compressed', '/camera/camera_info', 'camera_optical'
START_NS = 1_700_000_000 * 10**9


def record(scenario: Scenario, path: Path) -> None:
    drive = Drive(scenario)
    with BagWriter(path) as bag, progress(len(drive), 'simulating') as bar:
        for truth in drive:
            stamp_ns = START_NS + round(truth.time_s * 1e9)
            jpeg = cv2.imencode('.jpg', truth.image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
            packet = Packet(jpeg, 'bgr8; jpeg compressed bgr8', stamp_ns=stamp_ns, frame_id=FRAME_ID)
            bag.write(INFO_TOPIC, stamp_ns, *serialized(camera_info_of(drive.camera, stamp_ns, FRAME_ID)))
            bag.write(IMAGE_TOPIC, stamp_ns + 1, *serialized(packet))
            bar.update()
