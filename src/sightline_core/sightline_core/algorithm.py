"""What the three algorithms have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
import inspect
from typing import Generic, TypeVar

from sightline_core.alerts import Alerts
from sightline_core.frame import Frame
from sightline_core.network import Network, shipped_weights
from sightline_core.parameters import NetworkParameters

Result = TypeVar('Result')


class Algorithm(ABC, Generic[Result]):
    """Frame in, frozen result out, with all timing taken from the frames. The node and `sightline run` share it."""

    def __init__(self) -> None:
        self.alerts = Alerts()
        self.networks: list[Network] = []

    def open_network(self, role: str, chosen: str, parameters: NetworkParameters) -> Network:
        """Open the file that the user chose, or else the one that the subclass's package ships."""
        self.networks.append(Network(chosen or shipped_weights(inspect.getfile(type(self)), role), role, parameters))
        return self.networks[-1]

    def idle_s(self, time_s: float) -> float:
        """Return for how long after this time no frame will be looked at."""
        return 0.0

    @abstractmethod
    def process(self, frame: Frame) -> Result | None:
        """Return what this frame gives, or None if nothing is due."""

    @abstractmethod
    def lose_sight(self) -> Result:
        """Frames have stopped or cannot be used. Return a result that claims nothing."""
