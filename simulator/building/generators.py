"""Seeded floor plans. They come out as ordinary rooms, walls and doors, ready to edit."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simulator.draws import Draws
from simulator.scenario.building import Floor, Generate
from simulator.scenario.fields import MAX_WALLS, KeyedError

_KEY = ("building", "generate")


@dataclass(frozen=True)
class _Style:
    width_m: float
    depth_m: float
    height_m: float
    room_width_m: float
    room_depth_m: float
    corridor_m: float
    room_name: str
    shell: str
    partitions: tuple[str, ...]
    """Each room's material is drawn from these."""
    door: str = "wood"
    door_m: float = 0.9
    least_scale: float = 0.55
    """How far its corridors and rooms may shrink and still be walked through."""


_STYLES = {
    "office": _Style(40, 20, 3, 5, 8, 2.4, "Office", "brick", (*["drywall"] * 4, "glass", "brick")),
    "school": _Style(64, 20, 3.5, 9, 8, 3, "Classroom", "brick", ("brick",), door_m=1),
    "apartment": _Style(36, 18, 2.8, 9, 8, 1.8, "Flat", "concrete", ("brick",), least_scale=0.7),
    "warehouse": _Style(60, 36, 8, 3.5, 5, 4, "Office", "metal", ("drywall",), least_scale=0.45),
    "mall": _Style(
        96, 44, 5, 10, 17, 9, "Shop", "concrete", ("drywall", "brick"), "open", 2.5, 0.3
    ),
}
_STAIRS_APART_M = 50.0
_RACK_HEIGHT_M = 5.0
_LONGEST_RACK_M = 14.0


@dataclass
class _FloorBuilder:
    """Collects the rooms, walls and doors of one floor."""

    style: _Style
    random: np.random.Generator
    rooms: list[dict[str, Any]] = field(default_factory=list)
    walls: list[dict[str, Any]] = field(default_factory=list)
    doors: list[dict[str, Any]] = field(default_factory=list)
    stairs: list[Any] = field(default_factory=list)

    def stairs_along(self, y_m: float) -> None:
        """Stairs in a corridor along x. They draw nothing at random, so all floors agree."""
        count = math.ceil(self.style.width_m / _STAIRS_APART_M)
        xs_m = (np.arange(count) + 0.5) * self.style.width_m / count
        self.stairs += [_centimetres(x_m, y_m) for x_m in xs_m]

    def room(self, name: str, *rect: float, material: str) -> None:
        self.rooms.append({"name": name, "rect": _centimetres(*rect), "material": material})

    def wall(self, x0: float, y0: float, x1: float, y1: float, **more: Any) -> None:
        self.walls.append({"from": _centimetres(x0, y0), "to": _centimetres(x1, y1), **more})

    def door(self, x0: float, x1: float, y: float, material: str = "") -> None:
        """A door somewhere in the wall from x0 to x1."""
        width_m = min(self.style.door_m, 0.6 * (x1 - x0))
        margin_m = width_m / 2 + 0.1 * (x1 - x0)
        at = _centimetres(self.random.uniform(x0 + margin_m, x1 - margin_m), y)
        door = {"at": at, "width_m": round(width_m, 2), "material": material or self.style.door}
        self.doors.append({"name": f"Door {len(self.doors) + 1}", **door})

    def frontages(self, x0: float, x1: float, typical_m: float) -> Iterator[tuple[float, float]]:
        """Split x0..x1 into stretches of about the typical width."""
        weights = self.random.uniform(0.75, 1.25, max(1, round((x1 - x0) / typical_m)))
        return itertools.pairwise(x0 + (x1 - x0) * np.r_[0, weights.cumsum()] / weights.sum())


def generate_floors(wanted: Generate, draws: Draws) -> tuple[Floor, ...]:
    """The floors of a building of the wanted kind, in which every room can be walked to."""
    style = _fitted(wanted)
    _check_wall_count(wanted, style)
    draws = draws if wanted.seed is None else Draws(wanted.seed)
    floors: list[Floor] = []
    for key in draws.keys("building", np.arange(wanted.floors)):
        builder = _FloorBuilder(style, np.random.default_rng(key))
        corners = (0, 0), (style.width_m, 0), (style.width_m, style.depth_m), (0, style.depth_m)
        for start, end in itertools.pairwise((*corners, corners[0])):
            builder.wall(*start, *end, material=style.shell)
        if wanted.kind == "warehouse":
            _draw_warehouse(builder)
        else:
            _draw_wings(builder, wanted.kind)
        outline = {"rect": _centimetres(0, 0, style.width_m, style.depth_m)}
        drawing = {"rooms": builder.rooms, "walls": builder.walls, "doors": builder.doors}
        drawing["stairs"] = builder.stairs if len(floors) < wanted.floors - 1 else []
        floors.append(
            Floor.model_validate({"height_m": style.height_m, "outline": outline, **drawing})
        )
    return tuple(floors)


def _fitted(wanted: Generate) -> _Style:
    """The kind's style at the wanted size. A small building has narrower corridors and rooms."""
    usual = _STYLES[wanted.kind]
    sizes = wanted.model_dump(include={"width_m", "depth_m", "room_width_m"}, exclude_none=True)
    style = replace(usual, **sizes)
    corridors_m = (3 if wanted.kind == "warehouse" else 1) * style.corridor_m
    full_size_m = {
        "width_m": min(style.room_width_m, usual.room_width_m) + corridors_m,
        "depth_m": style.room_depth_m + corridors_m,
    }
    scales = {key: min(1.0, getattr(style, key) / full_m) for key, full_m in full_size_m.items()}
    for key, full_m in full_size_m.items():
        if getattr(style, key) < (least_m := round(style.least_scale * full_m, 1)):
            problem = f"the rooms and corridor of this {wanted.kind} do not fit in"
            cure = f"make {key} at least {least_m:g}"
            raise KeyedError((*_KEY, key), f"{problem} {getattr(style, key):g} m; {cure}")
    return replace(
        style,
        corridor_m=style.corridor_m * min(scales.values()),
        room_depth_m=style.room_depth_m * scales["depth_m"],
    )


def _check_wall_count(wanted: Generate, style: _Style) -> None:
    rooms = style.width_m * style.depth_m / (style.room_width_m * style.room_depth_m)
    # Roughly how many walls and doors are drawn for each room's worth of area.
    walls = wanted.floors * rooms * {"apartment": 20, "warehouse": 0.4}.get(wanted.kind, 5)
    if walls > MAX_WALLS:
        problem = f"about {walls:,.0f} walls are over the limit of {MAX_WALLS:,}"
        raise KeyedError(_KEY, f"{problem}; make it smaller or its rooms wider")


def _draw_wings(builder: _FloorBuilder, kind: str) -> None:
    """Corridors along x with rooms on both sides; several of them join at a hall at x = 0."""
    style = builder.style
    wings = max(1, round(style.depth_m / (2 * style.room_depth_m + style.corridor_m)))
    hall_m = style.corridor_m if wings > 1 else 0.0
    numbers = itertools.count(1)
    for low_m, high_m in itertools.pairwise(np.linspace(0, style.depth_m, wings + 1)):
        middle_m, half_m = (low_m + high_m) / 2, style.corridor_m / 2
        builder.stairs_along(middle_m)
        for back_m, front_m in ((low_m, middle_m - half_m), (high_m, middle_m + half_m)):
            for x0, x1 in builder.frontages(hall_m, style.width_m, style.room_width_m):
                name = f"{style.room_name} {next(numbers)}"
                if kind == "apartment":
                    _draw_flat(builder, name, x0, x1, front_m, back_m)
                    continue
                material = str(builder.random.choice(style.partitions))
                builder.room(name, x0, front_m, x1, back_m, material=material)
                builder.door(x0, x1, front_m)
            if kind == "mall":
                builder.wall(hall_m, front_m, style.width_m, front_m, material="glass")


def _draw_flat(
    builder: _FloorBuilder, name: str, x0: float, x1: float, front_m: float, back_m: float
) -> None:
    """A living room on the corridor, with bedrooms behind it, inside party walls."""
    split_m = front_m + (back_m - front_m) * builder.random.uniform(0.45, 0.6)
    builder.room(f"{name} living room", x0, front_m, x1, split_m, material="drywall")
    builder.door(x0, x1, front_m)
    for number, (left_m, right_m) in enumerate(builder.frontages(x0, x1, 4), start=1):
        builder.room(
            f"{name} bedroom {number}", left_m, split_m, right_m, back_m, material="drywall"
        )
        builder.door(left_m, right_m, split_m)
    party = builder.style.partitions[0]
    for ends in ((x0, front_m, x1, front_m), (x0, front_m, x0, back_m), (x0, back_m, x1, back_m)):
        builder.wall(*ends, material=party)


def _draw_warehouse(builder: _FloorBuilder) -> None:
    """Offices and a loading bay along y = 0, then rows of racks that stop short of the roof."""
    style = builder.style
    for number, (x0, x1) in enumerate(builder.frontages(0, style.width_m / 3, 6), start=1):
        builder.room(f"Office {number}", x0, 0, x1, style.room_depth_m, material="drywall")
        builder.door(x0, x1, style.room_depth_m)
    first_m, last_m = style.room_depth_m + style.corridor_m, style.depth_m
    builder.stairs_along(first_m - style.corridor_m / 2)
    aisles = max(2, round(style.width_m / style.room_width_m))
    for low_m, high_m in builder.frontages(first_m, last_m, _LONGEST_RACK_M):
        for x_m in np.linspace(0, style.width_m, aisles + 1)[1:-1]:
            end_m = high_m - style.corridor_m * builder.random.uniform(0.6, 0.9)
            builder.wall(x_m, low_m, x_m, end_m, material="metal", height_m=_RACK_HEIGHT_M)


def _centimetres(*values_m: float) -> list[float]:
    return [round(float(value_m), 2) for value_m in values_m]
