"""Schema of `building` and `materials`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from simulator.scenario.fields import (
    MAX_FLOORS,
    MAX_WALLS,
    Coordinate,
    Height,
    KeyedError,
    LossDb,
    Name,
    OneOrList,
    Point,
    Section,
    Seed,
)

Ring = Annotated[tuple[Point, ...], Field(min_length=3)]
Side = Annotated[float, Field(gt=0, le=2000)]


class Material(Section):
    """A material of your own, or new values for a built-in one."""

    loss_db: OneOrList[LossDb, LossDb] | None = None
    """Loss per wall: one value, or three for 2.4, 5 and 6 GHz."""
    itu: Name | None = None
    """Compute the loss of a slab of this ITU-R P.2040 material, by frequency and angle."""
    thickness_m: Annotated[float, Field(gt=0, le=5)] | None = None
    """Thickness of that slab."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._refuse_both("loss_db", "itu")
        self._refuse_both("loss_db", "thickness_m")
        if self.loss_db is None and (self.itu is None or self.thickness_m is None):
            raise ValueError("give loss_db, or both itu and thickness_m")
        if isinstance(self.loss_db, tuple) and len(self.loss_db) not in (1, 3):
            raise KeyedError(("loss_db",), "give one value, or three for 2.4, 5 and 6 GHz")
        return self


class Surface(Section):
    """Anything that a signal passes through."""

    material: Name | None = None
    """By default `drywall` for walls and rooms, `wood` for doors, `concrete-floor` for slabs."""
    loss_db: LossDb | None = None
    """The loss of one crossing, in place of a material."""

    @model_validator(mode="after")
    def _one_kind_of_loss(self) -> Self:
        self._refuse_both("material", "loss_db")
        return self


class Shape(Section):
    """An area of a floor."""

    rect: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    """Two opposite corners: x0, y0, x1, y1."""
    polygon: Ring | None = None
    """Corners in order, in place of `rect`."""
    holes: tuple[Ring, ...] = ()
    """Polygons cut out of the area, such as a courtyard or an atrium."""

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        self._refuse_both("rect", "polygon")
        if self.rect is None and self.polygon is None:
            raise ValueError("give rect: [x0, y0, x1, y1] or polygon: [[x, y], ...]")
        return self


class Room(Surface, Shape):
    """A named area whose outline becomes walls."""

    name: Name | None = None
    """By default `Room 1`, `Room 2` and so on."""
    corridor: bool = False
    """Count this room as corridor. Floor outside every room always is."""


class Stretch(Section):
    """A straight line on a floor."""

    start: Point = Field(alias="from")
    """One end: x, y."""
    end: Point = Field(alias="to")
    """The other end."""

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if max(abs(self.start[0] - self.end[0]), abs(self.start[1] - self.end[1])) < 1e-4:
            raise KeyedError(("to",), "from and to are the same point; a wall needs a length")
        return self


class Wall(Surface, Stretch):
    """A straight wall. It replaces a room's outline where it covers it, in length and height."""

    name: Name | None = None
    """For `changes` and `explain`."""
    base_m: Annotated[float, Field(ge=0, le=100)] = 0.0
    """Height of its lower edge above the floor."""
    height_m: Height | None = None
    """Height of its upper edge above the floor; by default the ceiling."""


class Door(Surface):
    """Replaces a stretch of wall. With `material: open` it is a gap."""

    at: Point
    """Its middle, on a wall."""
    width_m: Annotated[float, Field(gt=0, le=100)] = 0.9
    """Length of wall replaced."""
    base_m: Annotated[float, Field(ge=0, le=100)] | None = None
    """Height of its lower edge, such as a window's sill; by default the floor."""
    height_m: Height | None = None
    """Height of its upper edge above the floor; by default the ceiling."""
    name: Name | None = None
    """For `changes` and `explain`."""


class Floor(Section):
    """One storey. Floors are listed from the ground up and numbered from 0."""

    height_m: Annotated[float, Field(ge=1.5, le=100)] = 3.0
    """From this floor to the next."""
    repeat: Annotated[int, Field(ge=1, le=MAX_FLOORS)] = 1
    """How many storeys have this plan."""
    slab: Surface = Field(default_factory=Surface)
    """The slab under this floor, and the roof of the floor below where that is larger."""
    outline: OneOrList[Shape, Shape] | None = None
    """Where people can be, and so where the slab is; it makes no walls. By default the rooms and
    the corridors (up to 5 m wide) between them, or else the hull of the walls."""
    rooms: tuple[Room, ...] = ()
    """Where rooms share a wall, or are up to 0.3 m apart, the lossier material counts, once."""
    walls: tuple[Wall, ...] = ()
    """Walls, racks and screens that are not a room's outline."""
    doors: tuple[Door, ...] = ()
    """Doors, windows and gaps."""
    stairs: tuple[Point, ...] = ()
    """Each x, y at which walkers can go between this floor and the one above."""

    @property
    def wall_count(self) -> int:
        """Straight pieces drawn on one storey, before overlaps are merged."""
        sides = sum(
            len(room.polygon or range(4)) + sum(map(len, room.holes)) for room in self.rooms
        )
        return sides + len(self.walls) + len(self.doors)


class Generate(Section):
    """A seeded building, new in each trial of a sweep."""

    kind: Literal["office", "school", "apartment", "warehouse", "mall"]
    """What to build."""
    width_m: Side | None = None
    """Size along x; the default depends on the kind."""
    depth_m: Side | None = None
    """Size along y."""
    floors: Annotated[int, Field(ge=1, le=MAX_FLOORS)] = 1
    """Number of storeys."""
    room_width_m: Annotated[float, Field(ge=2, le=100)] | None = None
    """Typical frontage of a room, flat or shop; in a warehouse, the width of an aisle."""
    seed: Seed | None = None
    """Fixes the building, whatever the scenario's seed and the trial."""


class Building(Section):
    """Either `floors` or `generate`."""

    floors: Annotated[tuple[Floor, ...], Field(min_length=1)] | None = None
    """From the ground up."""
    generate: Generate | None = None
    """Make the floors from a few numbers."""
    first_floor: Annotated[int, Field(ge=-10_000, le=10_000)] | None = None
    """The number that scans give the lowest floor; by default 0. This file still counts from 0."""
    tolerance_m: Annotated[float, Field(ge=0.001, le=1)] = 0.05
    """Parallel walls this close are one wall, and a door this close to a wall is on it."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._refuse_both("floors", "generate")
        if self.floors is None and self.generate is None:
            raise ValueError("give floors: [...] or generate: {kind: office}")
        for what, count, limit in (
            ("floors", sum(floor.repeat for floor in self.floors or ()), MAX_FLOORS),
            ("walls", sum(f.repeat * f.wall_count for f in self.floors or ()), MAX_WALLS),
        ):
            if count > limit:
                raise KeyedError(("floors",), f"{count:,} {what} are over the limit of {limit:,}")
        return self
