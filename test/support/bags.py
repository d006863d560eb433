"""Bags of every kind, written by rosbags."""

from rosbags import rosbag1, rosbag2

from sightline_core.packets import Packet
from sightline_tools.bag_writer import image_of, serialized
from sightline_tools.inputs.bags import typestore
from support.drives import clean_drive

START_NS = 10**18


def frames(count=6, topic='/cam/image_raw', shrink=4):
    pictures = (truth.image[::shrink, ::shrink] for truth in clean_drive() * (count // 30 + 1))
    stamps = [START_NS + index * 10**8 for index in range(count)]
    return [(topic, stamp, Packet.of_picture(picture, stamp, 'cam')) for stamp, picture in zip(stamps, pictures)]


def write_ros2(path, messages, storage='MCAP', compression=None):
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        unknown = writer.add_connection('/odd', 'acme/msg/Odd', msgdef='uint8 x', rihs01='RIHS01_' + '0' * 64)
        connections = {}
        for topic, arrived_ns, content in messages:
            kind, data = serialized(content)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=typestore())
            writer.write(connections[topic], arrived_ns, data)
            writer.write(unknown, arrived_ns, b'\0\1\0\0\7')
    return path


def write_ros1(path, messages, compression=None):
    writer, store = rosbag1.Writer(path), typestore(ros1=True)
    writer.chunk_threshold = 100_000
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        connection = writer.add_connection(messages[0][0], 'sensor_msgs/msg/Image', typestore=store)
        for _, arrived_ns, packet in messages:
            image = image_of(packet)
            image.header = store.types['std_msgs/msg/Header'](0, image.header.stamp, image.header.frame_id)
            writer.write(connection, arrived_ns, store.serialize_ros1(image, 'sensor_msgs/msg/Image'))
    return path
