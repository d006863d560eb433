"""Trees, houses, lamps and traffic, as flat polygons in metres: x along the road, y to the left, z up."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from sightline_tools.simulator.landscape import Landscape

LOOP_M = 320.0  # Props come round again after this far.
ROAD, BUILDING, POLE, SIGN, VEGETATION, TERRAIN, SKY, CAR, TRUCK = 0, 2, 5, 7, 8, 9, 10, 13, 14
CORNERS = 12  # Of every polygon, so that straight edges can bend in a fisheye.
TURN = np.linspace(0, 2 * np.pi, CORNERS, endpoint=False)
PAINTS = [(40, 40, 170), (150, 90, 40), (225, 225, 222), (48, 46, 44), (165, 162, 158), (70, 105, 50), (60, 150, 215)]
GLASS, RUBBER = (74, 62, 52), (24, 24, 24)


@dataclass
class Prop:
    """Polygons around their own origin, listed from back to front."""

    class_id: int
    along_m: float
    left_m: float
    speed_share: float = 0.0  # Of the own vehicle's speed.
    polygons: list[np.ndarray] = field(default_factory=list)
    colours: list[np.ndarray] = field(default_factory=list)

    def add(self, points: np.ndarray, colour: object, shade: float = 1.0) -> None:
        self.polygons.append(points)
        self.colours.append(np.minimum(np.asarray(colour, float) * shade, 255))

    def quad(self, corners: list[tuple[float, float, float]], colour: object, shade: float = 1.0) -> None:
        start = np.array(corners, float)
        steps = np.linspace(start, np.roll(start, -1, 0), CORNERS // 4, endpoint=False, axis=1)
        self.add(steps.reshape(-1, 3), colour, shade)

    def back(self, y: float, width: float, low: float, high: float, colour: object, taper: float = 1.0) -> None:
        """Add an upright face that looks back along the road."""
        foot, top = width / 2, taper * width / 2
        self.quad([(0, y - foot, low), (0, y + foot, low), (0, y + top, high), (0, y - top, high)], colour)

    def side(self, y: float, x: tuple[float, float], low: float, high: float, colour: object) -> None:
        self.quad([(x[0], y, low), (x[1], y, low), (x[1], y, high), (x[0], y, high)], colour, 0.78)


def _tree(prop: Prop, rng: np.random.Generator) -> None:
    height, green = rng.uniform(4.5, 10), np.array([42, 98, 58]) + rng.normal(0, 7, 3)
    lean = -np.sign(prop.left_m) * 0.6  # Half turned to the road, so that it has width from ahead and from the side.
    prop.quad(
        [(x * lean, -x, z) for x, z in ((-0.2, 0), (0.2, 0), (0.1, height / 2), (-0.1, height / 2))], (38, 52, 70)
    )
    for shade in np.linspace(0.55, 1.35, 13):
        radius = height * (0.3 - 0.14 * shade) * rng.uniform(0.75, 1.15, CORNERS)
        y = rng.normal(0, 0.1 * height) + radius * np.cos(TURN)
        z = height * (0.42 + 0.24 * shade + rng.normal(0, 0.08)) + radius * np.sin(TURN)
        prop.add(np.column_stack([-y * lean, y, z]), green, shade)


def _house(prop: Prop, rng: np.random.Generator) -> None:
    width, length, floors = rng.uniform(7, 11), rng.uniform(9, 16), int(rng.integers(2, 5))
    wall, facing = rng.uniform(130, 205) * (1 + rng.random() * np.array([-0.2, 0, 0.15])), -np.sign(prop.left_m)
    prop.side(facing * width / 2, (0, length), 0, 3 * floors, wall)
    prop.back(0, width, 0, 3 * floors, wall)
    prop.back(0, width + 0.6, 3 * floors, 3 * floors + 1.6, (62, 72, 125), 0.5)
    for low in 3 * np.arange(floors) + 1.1:
        for share in (0.2, 0.5, 0.8):
            prop.back((share - 0.5) * width, 1.2, low, low + 1.3, GLASS)
            prop.side(facing * width / 2, (share * length - 0.8, share * length + 0.8), low, low + 1.3, GLASS)


def _post(prop: Prop) -> None:
    prop.back(0, 0.16, 0, 7.5, (128, 126, 122), 0.6)
    prop.back(-np.sign(prop.left_m) * 0.8, 1.7, 7.4, 7.55, (128, 126, 122))


def vehicle(along_m: float, left_m: float, speed_share: float, truck: bool, rng: np.random.Generator) -> Prop:
    prop = Prop(TRUCK if truck else CAR, along_m, left_m, speed_share)
    paint = np.array(PAINTS[2 if truck else rng.integers(len(PAINTS))])
    width, length, waist = (2.45, 9.0, 3.4) if truck else (1.8, 4.3, 0.98)
    half = width / 2
    prop.quad([(-0.4, -half, 0), (-0.4, half, 0), (length, half, 0), (length, -half, 0)], (34, 32, 30))
    for y in (-half, half) if left_m < 0 else (half, -half):
        prop.side(y, (0, length), 0.25 + 0.5 * truck, waist, paint)
        for x in (0.8, length - 0.8):
            prop.add(
                np.column_stack([x + 0.34 * np.cos(TURN), np.full(CORNERS, y), 0.34 + 0.34 * np.sin(TURN)]), RUBBER
            )
        if not truck:
            prop.quad([(0, 0.95 * y, waist), (3.2, 0.95 * y, waist), (2.4, 0.76 * y, 1.48), (0, 0.76 * y, 1.48)], GLASS)
        prop.back(0.84 * y, 0.28, 0, 0.8, RUBBER)
    prop.back(0, width, 0.3 + 0.45 * truck, waist, paint)
    prop.back(0, width, 0.27, 0.48, paint * 0.3)
    if truck:
        prop.back(0, 0.05, 0.8, waist, paint * 0.55)
    else:
        prop.back(0, width * 0.96, waist, 1.5, paint * 0.9, 0.78)
        prop.back(0, width * 0.82, waist + 0.06, 1.42, GLASS, 0.82)
    prop.back(0, 0.5, 0.56, 0.69, (215, 222, 222))
    for y in (-half, half):
        prop.back(0.77 * y, 0.36, 0.76, 0.9, (35, 30, 205))
    return prop


def populate(land: Landscape, rng: np.random.Generator) -> list[Prop]:
    """Plant the roadside, and put traffic on the lanes that the vehicle keeps clear of."""
    props = []
    for side, edge_m in zip((-1, 1), land.edges_m):
        for along_m in rng.uniform(0, LOOP_M, rng.integers(12, 34)):
            props.append(Prop(VEGETATION, along_m, edge_m + side * rng.uniform(3, 20)))
            _tree(props[-1], rng)
        for along_m in rng.uniform(0, LOOP_M, rng.integers(0, 6)):
            props.append(Prop(BUILDING, along_m, edge_m + side * rng.uniform(12, 22)))
            _house(props[-1], rng)
        for along_m in np.arange(0, LOOP_M, 40.0):
            props.append(Prop(POLE, along_m + 10 * side, edge_m + side * 0.8))
            _post(props[-1])
    for lane in land.lanes:
        passed = lane not in (0, 1)
        speed_share = rng.uniform(0.7, 0.85) if passed else 1.0
        for along_m in rng.uniform(22, 45) + np.arange(0, 200, rng.uniform(45, 90)):
            props.append(vehicle(along_m, lane * land.lane_width_m, speed_share, rng.random() < 0.15, rng))
    return props
