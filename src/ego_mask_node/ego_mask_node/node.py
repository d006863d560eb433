"""The ego node's wiring."""

from __future__ import annotations

from pathlib import Path

from geometry_msgs.msg import Polygon
import numpy as np
from sensor_msgs.msg import Image
from sightline_interfaces.msg import CameraAlignment, EgoContours
from std_srvs.srv import Trigger

from ego_mask_node import EgoBody, EgoMonitor, EgoParameters, EgoResult, overlay
from ego_mask_node.alignment import ALIGNED
from ego_mask_node.store import default_state_folder, reference_path
from sightline_core.drawing import canvas
from sightline_core.frame import Frame
from sightline_core.ros.messages import fill, points_of
from sightline_core.ros.node import CameraNode
from sightline_core.ros.process import run_nodes
from sightline_core.ros.topics import image_message, ImageOutput, LATCHED


class EgoNode(CameraNode):
    key = 'ego'
    algorithm: EgoMonitor

    def start(self) -> None:
        state = Path(self.placement.state_dir or default_state_folder())
        self.algorithm = EgoMonitor(
            self.declare(EgoParameters), reference_path(state, self.placement.vehicle, self.camera)
        )
        self._contours = self.create_publisher(EgoContours, 'ego/contours', LATCHED)
        self._mask = self.create_publisher(Image, 'ego/mask', LATCHED)
        self._alignment = self.create_publisher(CameraAlignment, 'ego/alignment', 10)
        self._overlay = ImageOutput(self, 'ego/overlay')
        self._doubt: str | None = None
        self.create_service(Trigger, 'ego/refresh', self._refresh)
        self.create_service(Trigger, 'ego/relearn', self._relearn)

    def publish(self, result: EgoResult, frame: Frame | None) -> None:
        alignment, header = result.alignment, self.header(frame)
        self._doubt = None if alignment.state == ALIGNED else f'{alignment.state}: {alignment.cause}'
        self._alignment.publish(fill(CameraAlignment(), alignment, header=header))
        self._publish_body(result.ego, frame)
        if frame:
            self._overlay.offer(header, lambda: self._drawn(frame, result))

    def _drawn(self, frame: Frame, result: EgoResult) -> np.ndarray:
        picture = canvas(frame)
        overlay.draw(picture, self.algorithm.body, result.alignment)
        return picture

    def _publish_body(self, body: EgoBody | None, frame: Frame | None = None) -> bool:
        if body:
            header = self.header(frame)
            contours = [Polygon(points=points_of(contour)) for contour in body.contours]
            self._contours.publish(fill(EgoContours(), body, header=header, contours=contours))
            self._mask.publish(image_message(body.mask, header))
        return body is not None

    def _refresh(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self._publish_body(self.algorithm.refresh())
        response.message = 'published the contours and the mask' if response.success else 'no frame has arrived yet'
        return response

    def _relearn(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.algorithm.relearn()
        response.success, response.message = True, 'the next few seconds of driving replace the reference'
        return response

    def health(self) -> str | None:
        return self._doubt

    def finish(self) -> None:
        self._publish_body(self.algorithm.refresh())


def main() -> int:
    return run_nodes(lambda: [EgoNode()])


if __name__ == '__main__':
    raise SystemExit(main())
