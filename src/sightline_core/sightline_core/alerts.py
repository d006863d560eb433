"""Alerts. One is reported when it rises and when it clears, and not in between."""

from __future__ import annotations

from dataclasses import dataclass

OK, WARN, ERROR = 0, 1, 2  # As in diagnostic_msgs/DiagnosticStatus.


@dataclass(frozen=True)
class Alert:
    kind: str
    level: int
    active: bool
    text: str


class Alerts:
    """The standing alerts of one algorithm or stream."""

    def __init__(self) -> None:
        self.standing: dict[str, Alert] = {}
        self._changes: list[Alert] = []

    def raise_(self, kind: str, text: str, level: int = ERROR) -> None:
        alert = Alert(kind, level, True, text)
        if kind not in self.standing:
            self._changes.append(alert)
        self.standing[kind] = alert

    def clear(self, kind: str, text: str) -> None:
        if self.standing.pop(kind, None):
            self._changes.append(Alert(kind, OK, False, text))

    def take_changes(self) -> list[Alert]:
        changes, self._changes = self._changes, []
        return changes


class Hold:
    """Tells whether a condition has been true, without a break, for long enough."""

    def __init__(self, duration_s: float) -> None:
        self.duration_s = duration_s
        self._since_s: float | None = None

    def update(self, condition: bool, time_s: float) -> bool:
        if not condition:
            self._since_s = None
            return False
        if self._since_s is None:
            self._since_s = time_s
        return time_s - self._since_s >= self.duration_s - 1e-6
