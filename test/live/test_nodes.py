from dataclasses import replace
import signal
import subprocess
import sys

import numpy as np
from sensor_msgs.msg import Image
from sightline_interfaces.msg import CameraAlignment, EgoContours, LaneArray
from std_srvs.srv import Trigger

from ego_mask_node import BodyFilter
from sightline_core.ros.topics import LATCHED

IMAGES = {
    'ego/overlay': 'bgr8',
    'quality/segmentation': 'mono8',
    'quality/error_map': 'mono8',
    'quality/overlay': 'bgr8',
    'lanes/deglazed': 'bgr8',
    'lanes/filled': 'mono8',
    'lanes/overlay': 'bgr8',
}


def call(bench, name):
    client = bench.node.create_client(Trigger, f'/sightline/{bench.camera}/ego/{name}')
    bench.until(client.service_is_ready)
    future = client.call_async(Trigger.Request())
    bench.until(future.done)
    return future.result().success


def test_the_ego_node_latches_learns_serves_and_says_goodbye(bench):
    states, publisher = (
        bench.listen(CameraAlignment, 'ego/alignment'),
        bench.node.create_publisher(Image, bench.topic, 5),
    )
    with bench.nodes(ego={}) as (process,):
        bench.until(lambda: states and states[-1].state == 'aligned', publisher)
        bench.until(lambda: states[-1].state == 'unknown')
        contours, masks = bench.listen(EgoContours, 'ego/contours', LATCHED), bench.listen(Image, 'ego/mask', LATCHED)
        bench.until(lambda: contours and masks)
        assert BodyFilter.from_contours(contours[0]).contains(320, 350)
        assert np.reshape(masks[0].data, (360, 640))[350, 320] == 255
        assert call(bench, 'refresh')
        bench.until(lambda: len(contours) == 2)
        process.send_signal(signal.SIGINT)
        bench.until(lambda: len(contours) == 3)
        assert process.wait(20) == 0
    with bench.nodes(ego={}):
        states.clear()
        bench.until(lambda: states and states[-1].state == 'aligned', publisher)
        assert 'learning' not in [state.state for state in states]
        assert call(bench, 'relearn')
        bench.until(lambda: states[-1].state == 'learning', publisher)


def test_the_container_gives_every_picture_and_one_bad_camera_does_not_stop_another(bench, tmp_path):
    (tmp_path / 'v.yaml').write_text(
        f'cameras:\n  {bench.camera}: {{image: {bench.topic}, ego: , quality: , lanes: }}\n'
        '  broken: {image: /broken, lanes: {}}\n'
    )
    good, bad = (bench.node.create_publisher(Image, topic, 5) for topic in (bench.topic, '/broken'))
    heard, lanes = {name: bench.listen(Image, name) for name in IMAGES}, bench.listen(LaneArray, 'lanes/detections')
    command = [sys.executable, '-m', 'sightline_tools.live.container', tmp_path / 'v.yaml']
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        bench.until(
            lambda: 'bad_frame' in [a.kind for a in bench.alerts], bad, lambda: replace(bench.packet(), data=b'')
        )
        bench.until(lambda: all(heard.values()) and lanes and lanes[-1].lines, good)
        assert good.get_subscription_count() == 1
    finally:
        process.terminate()
        log = process.communicate(timeout=20)[1]
    assert process.returncode == 0 and 'Traceback' not in log and 'CPUExecutionProvider' in log
    assert {name: (m[0].encoding, m[0].width) for name, m in heard.items()} == {n: (e, 640) for n, e in IMAGES.items()}


def test_a_node_alone_names_its_missing_weights():
    command = [sys.executable, '-m', 'lane_deglaze_node.node', '--ros-args', '-p', 'weights:=gone.onnx']
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1 and ended.stderr.count('\n') == 1 and 'gone.onnx' in ended.stderr


def test_doctor_hears_live_topics(bench):
    publisher = bench.node.create_publisher(Image, bench.topic, 5)
    process = subprocess.Popen(['sightline', 'doctor'], stdout=subprocess.PIPE, text=True)
    bench.until(lambda: process.poll() is not None, publisher)
    assert '640x360 bgr8 decodes' in process.communicate()[0]
