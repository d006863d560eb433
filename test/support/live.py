"""Real nodes in their own processes, and an outside publisher that loads no DDS profile."""

from contextlib import contextmanager
from itertools import count
import time

from sightline_interfaces.msg import Alert

from sightline_core.packets import Packet
from sightline_core.ros.process import ros_context
from sightline_core.ros.topics import ALERTS_QOS, ALERTS_TOPIC
from sightline_tools.bag_writer import serialized
from sightline_tools.live.graph import node_specs
from sightline_tools.live.processes import running
from sightline_tools.live.replay import Session
from sightline_tools.vehicle import CameraSetup, Vehicle
from support.drives import clean_drive

_names = count()


class Bench(Session):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.camera = folder, f'cam{next(_names)}'
        self.topic, self._ticks = f'/{self.camera}/image', count(1)
        self.alerts = self.listen(Alert, ALERTS_TOPIC, ALERTS_QOS)

    def listen(self, kind, topic, qos=50):
        heard = []
        topic = topic if topic.startswith('/') else f'/sightline/{self.camera}/{topic}'
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def nodes(self, topics=(), stream=(), **nodes):
        camera = CameraSetup(self.camera, {'image': self.topic, **dict(topics)}, nodes, dict(stream))
        return running(node_specs(Vehicle('car', [camera]), str(self.folder)), self.folder)

    def packet(self, step_s=0.2):
        tick = next(self._ticks)
        return Packet.of_picture(clean_drive()[tick % 30].image, round(tick * step_s * 1e9), 'lens')

    def until(self, condition, publisher=None, make=None, timeout_s=40):
        """Wait for something, publishing frames meanwhile if there is a publisher."""
        deadline = time.monotonic() + timeout_s
        while not (found := condition()):
            assert time.monotonic() < deadline, f'timed out; alerts: {[alert.text for alert in self.alerts]}'
            if publisher:
                publisher.publish(serialized((make or self.packet)())[1])
            self.wait(0.06)
        return found

    def standing(self, kind):
        told = [alert for alert in self.alerts if (alert.camera, alert.kind) == (self.camera, kind)]
        return told[-1] if told and told[-1].active else None


@contextmanager
def bench_in(folder):
    with ros_context([]):
        bench = Bench(folder)
        yield bench
        bench.node.destroy_node()
