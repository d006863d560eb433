"""Parameters, each declared once. ROS declarations, validation and the docs' tables come from here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from sightline_core.errors import SightlineError, unknown

T = TypeVar('T')
Value = TypeVar('Value', bool, int, float, str)
KINDS = {bool: 'true or false', int: 'a whole number', float: 'a number', str: 'text'}


@dataclass(frozen=True)
class Spec:
    default: Any
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    is_path: bool = False

    @property
    def allowed(self) -> str:
        return '{:g} to {:g}'.format(*self.limits) if self.limits else ', '.join(self.choices)

    def check(self, value: Any) -> Any:
        """Return the value in the declared type, or say what is wrong with it."""
        kind, is_number = type(self.default), type(value) in (int, float)
        if self.limits and is_number and not self.limits[0] <= value <= self.limits[1]:
            raise SightlineError(f'{value} is outside {self.allowed}')
        if is_number and (kind is float or (kind is int and value == int(value)) or self.choices):
            value = f'{value:g}' if self.choices else kind(value)
        if type(value) is not kind:
            raise SightlineError(f'expected {KINDS[kind]}, got {value!r:.60}')
        if self.choices and value not in self.choices:
            raise SightlineError(unknown('value', value, self.choices))
        return value


def parameter(
    default: Value,
    description: str,
    limits: tuple[float, float] | None = None,
    *,
    choices: tuple[str, ...] = (),
    is_path: bool = False,
) -> Value:
    """Declare a field of a parameter dataclass."""
    return field(default=default, metadata={'spec': Spec(default, description, limits, choices, is_path)})


def specs(kind: Any) -> dict[str, Spec]:
    return {entry.name: entry.metadata['spec'] for entry in fields(kind)}


def checked(kind: type, given: Mapping[str, Any], where: str, folder: Path = Path()) -> dict[str, Any]:
    """Validate values for a parameter dataclass. Paths become absolute, counted from `folder`."""
    declared, values = specs(kind), {}
    for name, value in given.items():
        if name not in declared:
            raise SightlineError(f'{where}: {unknown("key", name, declared)}')
        try:
            values[name] = declared[name].check(value)
        except SightlineError as error:
            raise SightlineError(f'{where}.{name}: {error}') from None
        if declared[name].is_path and value:
            values[name] = str((folder / Path(value).expanduser()).absolute())
    return values


def build(kind: type[T], given: Mapping[str, Any], where: str) -> T:
    return kind(**checked(kind, given, where))


@dataclass(frozen=True)
class NetworkParameters:
    """What every node takes."""

    weights: str = parameter('', 'ONNX file of the network; empty for the shipped one.', is_path=True)
    provider: str = parameter(
        'cpu', 'Where networks run. One that is missing is an error.', choices=('cpu', 'cuda', 'tensorrt')
    )
    precision: str = parameter(
        'auto',
        "`auto` is float16 on a GPU, and on a CPU the file's int8 copy if it has one.",
        choices=('auto', 'float32'),
    )
    threads: int = parameter(1, 'CPU threads for each network.', (1, 64))


@dataclass(frozen=True)
class StreamParameters:
    """What every camera takes."""

    calibration: str = parameter('', 'A camera_info YAML file, used in place of the topic.', is_path=True)
    bit_depth: str = parameter(
        'auto',
        'Bits used in 16-bit pixels. `auto` takes it from the first frame, and only ever raises it.',
        choices=('auto', '8', '10', '12', '14', '16'),
    )
    timeout_s: float = parameter(2.0, 'Silence that raises `no_frames`.', (0.05, 3600))
    frozen_s: float = parameter(3.0, 'Time with the very same pixels that raises `frozen_frames`.', (0.1, 3600))


@dataclass(frozen=True)
class NodeParameters:
    """What only a live node takes. The launch files set them."""

    vehicle: str = parameter('vehicle', "The vehicle's name, under which references are stored.")
    state_dir: str = parameter('', 'Folder of the stored references; empty for `$ROS_HOME/sightline`.', is_path=True)
    marker_frame: str = parameter('base_link', "Frame of the alerts' markers.")
