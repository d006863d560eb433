"""Compares two digests, with tolerances far above what another CPU's rounding gives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

TOLERANCES = {
    'frames': 0,
    'miou': 0.02,
    'glaze': 0.03,
    'lines': 0.5,
    'left_line_x': 0.008,
    'right_line_x': 0.008,
    'shift_px': 3.0,
    'mask_columns': 0.008,
    'mask_rows': 0.03,
}
ALERT_SLACK_S = 1.0
WORDS = {
    'miou': 'the predicted mIoU',
    'glaze': 'the glazed share',
    'lines': 'the mean number of lane lines',
    'left_line_x': "the left line's place across the picture",
    'right_line_x': "the right line's place across the picture",
    'mask_columns': 'the masked share of a column of the picture',
    'mask_rows': 'the masked share of a band of the picture',
}


@dataclass(frozen=True)
class Difference:
    camera: str
    quantity: str
    second: int
    excess: float  # In tolerances.
    text: str

    def __str__(self) -> str:
        return f'camera {self.camera}, at {self.second} s, {self.quantity}: {self.text}'


def _quantity(name: str, was: Any, now: Any) -> tuple[float, str]:
    if name not in TOLERANCES or was is None or now is None or np.shape(was) != np.shape(now):
        return 0.0 if was == now else 2.0, f'is {now or "absent"}, was {was or "absent"}'
    was, now = np.atleast_1d(was), np.atleast_1d(now)
    worst, allowed = np.abs(now - was).argmax(), TOLERANCES[name]
    text = f'{WORDS.get(name, name)} is {now[worst]:g}, was {was[worst]:g} (tolerance {allowed:g})'
    return abs(now[worst] - was[worst]) / (allowed + 1e-9), text


def _seconds(camera: str, expected: list[dict[str, Any]], found: list[dict[str, Any]]) -> Iterator[Difference]:
    was, now = ({second['second']: second for second in seconds} for seconds in (expected, found))
    for at in sorted(was.keys() | now.keys()):
        both = at in was and at in now
        for name in sorted(was[at].keys() | now[at].keys()) if both else ['frames']:
            value, before = now.get(at, {}).get(name), was.get(at, {}).get(name)
            excess, text = _quantity(name, before, value)
            # A state, or a quantity's coming and going, may fall on either side of a second's end.
            beside = [was[other].get(name) for other in (at - 1, at + 1) if other in was]
            edge = both and (name == 'alignment' or None in (value, before))
            if excess > 1 and not (edge and any(_quantity(name, other, value)[0] <= 1 for other in beside)):
                yield Difference(camera, name, at, excess, text)


def _alerts(camera: str, expected: list[dict[str, Any]], found: list[dict[str, Any]]) -> Iterator[Difference]:
    for ours, theirs, verdict in ((found, expected, 'is new'), (expected, found, 'is missing')):
        for alert in ours:
            alike = (other for other in theirs if (other['kind'], other['active']) == (alert['kind'], alert['active']))
            if not any(abs(other['time_s'] - alert['time_s']) <= ALERT_SLACK_S for other in alike):
                what = f'{"the alert" if alert["active"] else "the end of"} {alert["kind"]} {verdict}'
                yield Difference(camera, 'alerts', int(alert['time_s']), 10.0, what)


def differences(baseline: dict[str, Any], found: dict[str, Any]) -> Iterator[Difference]:
    for camera in sorted(baseline['cameras'].keys() | found['cameras'].keys()):
        was, now = baseline['cameras'].get(camera), found['cameras'].get(camera)
        if was and now:
            yield from _seconds(camera, was['seconds'], now['seconds'])
            yield from _alerts(camera, was['alerts'], now['alerts'])
        else:
            yield Difference(camera, 'frames', 0, 10.0, f'the camera is only in the {"baseline" if was else "run"}')
