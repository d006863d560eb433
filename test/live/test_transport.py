from dataclasses import replace
import time

import cv2
from diagnostic_msgs.msg import DiagnosticArray
import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from sightline_interfaces.msg import CameraAlignment, LaneArray, SegmentationQuality
from visualization_msgs.msg import MarkerArray

from sightline_core.packets import Packet
from sightline_core.ros.messages import stamp_ns
from sightline_tools.bag_writer import serialized
from support.drives import clean_drive


def found(heard):
    return [message for message in heard if message.lines]


def test_a_node_follows_its_publishers_qos_and_type(bench):
    heard = bench.listen(LaneArray, 'lanes/detections')

    def jpeg():
        packet = bench.packet()
        return replace(packet, data=cv2.imencode('.jpg', packet.data.reshape(360, 640, 3))[1], compressed=True)

    publisher = bench.node.create_publisher(CompressedImage, bench.topic, 5)
    with bench.nodes(lanes={}):
        assert bench.until(lambda: found(heard), publisher, jpeg)[0].header.frame_id == 'lens'
        bench.node.destroy_publisher(publisher)
        bench.wait(0.5)
        heard.clear()
        publisher = bench.node.create_publisher(CompressedImage, bench.topic, qos_profile_sensor_data)
        assert bench.until(lambda: found(heard), publisher, jpeg)


def test_large_frames_arrive_from_a_reliable_publisher_that_starts_second(bench):
    heard, picture = bench.listen(LaneArray, 'lanes/detections'), cv2.resize(clean_drive()[0].image, (1280, 966))
    with bench.nodes(stream={'frozen_s': 999.0}, lanes={}):
        assert 'Nothing publishes it' in bench.until(lambda: bench.standing('no_frames')).text
        publisher = bench.node.create_publisher(Image, bench.topic, 5)
        bench.until(lambda: found(heard), publisher, lambda: Packet.of_picture(picture, 1))
        for tick in range(2, 22):
            publisher.publish(serialized(Packet.of_picture(picture, tick))[1])
            bench.until(lambda tick=tick: stamp_ns(heard[-1].header) == tick)
        assert not bench.standing('no_frames')


def test_a_camera_that_sleeps_through_large_frames_is_still_watched(bench):
    states, pictures = bench.listen(CameraAlignment, 'ego/alignment'), [truth.image for truth in clean_drive()]
    publisher = bench.node.create_publisher(Image, bench.topic, 5)

    def large():
        now_ns = time.time_ns()
        return Packet.of_picture(cv2.resize(pictures[now_ns // 10**8 % len(pictures)], (1280, 720)), now_ns)

    with bench.nodes(ego={}):
        bench.until(lambda: states and states[-1].state == 'aligned', publisher, large)
        assert not bench.standing('no_frames')
        bench.until(lambda: bench.standing('no_frames') and states[-1].state == 'unknown')


def test_a_best_effort_publisher_that_gets_nothing_through_is_told_the_setting(bench):
    bench.node.create_publisher(Image, bench.topic, qos_profile_sensor_data)
    markers, health = bench.listen(MarkerArray, '/sightline/markers'), bench.listen(DiagnosticArray, '/diagnostics')
    with bench.nodes(ego={}):
        text = bench.until(lambda: bench.standing('no_frames')).text
        assert 'FASTRTPS_DEFAULT_PROFILES_FILE' in text and 'Cyclone' in text
        assert bench.until(lambda: markers)[0].markers[0].lifetime.sec > 0
        bench.until(lambda: health and health[-1].status[0].level == b'\x02')
        assert all(message.status[0].level != b'\x00' for message in health)


def test_a_bad_frame_and_a_loop_do_not_stop_a_node_and_silence_is_a_failure(bench):
    scores, publisher = (
        bench.listen(SegmentationQuality, 'quality/score'),
        bench.node.create_publisher(Image, bench.topic, 5),
    )
    with bench.nodes(stream={'timeout_s': 0.5}, quality={'threshold': 0.0}):
        bench.until(lambda: scores and not scores[-1].failure, publisher, lambda: bench.packet(100))
        bench.until(lambda: bench.standing('bad_frame'), publisher, lambda: replace(bench.packet(), encoding='32FC1'))
        bench.until(lambda: not bench.standing('bad_frame') and not scores[-1].failure, publisher)
        bench.until(lambda: bench.standing('no_frames') and scores[-1].failure)


def test_an_outside_segmenter_is_paired_also_after_a_loop(bench):
    pytest.importorskip('message_filters', reason='the embedded runtime has no message_filters')
    scores, ids = bench.listen(SegmentationQuality, 'quality/score'), clean_drive()[0].classes
    images, labels = (bench.node.create_publisher(Image, topic, 5) for topic in (bench.topic, '/labels'))

    def pair(step_s):
        packet = bench.packet(step_s)
        labels.publish(serialized(replace(packet, data=ids.ravel(), encoding='mono8', step=640))[1])
        return packet

    with bench.nodes({'segmentation': '/labels'}, quality={'outside': True}):
        bench.until(lambda: sum(score.miou > 0 for score in scores) > 35, images, lambda: pair(1))
        newest = stamp_ns(scores[-1].header)
        bench.until(lambda: scores[-1].miou > 0 and stamp_ns(scores[-1].header) < newest / 2, images, lambda: pair(0.1))
        assert bench.until(lambda: bench.standing('no_segmentation'), images)
