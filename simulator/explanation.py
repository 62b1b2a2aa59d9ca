"""The itemised link budget between each access point and one point."""

import math
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats
from simulator.building.walls import Wall
from simulator.propagation.link_budget import RadioWorld


@dataclass(frozen=True)
class Obstacle:
    """A wall, door or floor slab on a link."""

    kind: str
    material: str
    name: str
    floor: int
    at_m: tuple[float, float, float]
    """Where the link passes through it."""
    distance_m: float
    """From the AP."""
    loss_db: float


@dataclass(frozen=True)
class Link:
    """The link budget between one AP and one point, as `Simulation.explain` returns it.

    Attributes:
        ap: The AP's name.
        power_dbm: Its radiated power.
        distance_m: The length of the link.
        distance_loss_db: The path loss over that length, without obstacles.
        obstacles: In order from the AP. Each has a `kind` ("wall", "door" or "floor"), `material`,
            `name`, `floor`, `at_m` (x, y, z), `distance_m` from the AP, and `loss_db`.
        wall_loss_db: Of all its walls and doors.
        floor_loss_db: Of all its floor slabs.
        shadowing_db: Positive where the signal is stronger than the other terms predict.
        system_loss_db: The same on every link: antennas, cases and the user's hand.
        antenna_gain_db: How far the AP, in this direction, is above its stated power.
        rss_dbm: The power, less the losses, plus the antenna's gain and the shadowing.

    Example:
        >>> import wallwave as ww
        >>> links = ww.Simulation(ww.load_scenario("two-rooms")).explain((8, 2))
        >>> [wall.material for link in links if link.ap == "AP1" for wall in link.obstacles]
        ['brick']
    """

    ap: str
    power_dbm: float
    distance_m: float
    distance_loss_db: float
    obstacles: tuple[Obstacle, ...]
    wall_loss_db: float
    floor_loss_db: float
    shadowing_db: float
    system_loss_db: float
    antenna_gain_db: float
    rss_dbm: float


def explain_link(world: RadioWorld, ap: int, place_m: Floats, floor: int) -> tuple[Obstacle, ...]:
    """The walls and slabs between an AP and a place (x, y, z), in order from the AP."""
    origin_m, building = world.ap_positions_m[ap], world.building
    ray_m = place_m - origin_m
    length_m = float(np.linalg.norm(ray_m))

    def obstacle(kind: str, material: str, name: str, on: int, share: float, db: float) -> Obstacle:
        x_m, y_m, z_m = (origin_m + share * ray_m).tolist()
        return Obstacle(kind, material, name, int(on), (x_m, y_m, z_m), share * length_m, float(db))

    near = building.walls_between(*sorted((floor, world.ap_floor[ap])))
    crossed, loss_db = world.crossings(place_m[None], slice(ap, ap + 1), near).each_wall()
    obstacles = []
    for index in np.flatnonzero(crossed):
        wall = building.walls[near.start + index]
        kind = "door" if wall.kind == "door" else "wall"
        share = _share_to(wall, origin_m, ray_m)
        on = building.wall_floor[near.start + index]
        obstacles.append(
            obstacle(kind, wall.material.name, wall.name, on, share, loss_db.flat[index])
        )
    obstacles = _with_saturation(world, obstacles)
    for above, slab_db in _slabs_crossed(world, ap, place_m, floor):
        share = float((building.elevations_m[above] - origin_m[2]) / (ray_m[2] or 1))
        material = building.floors[above].slab.name
        obstacles.append(obstacle("floor", material, "", above, share, slab_db))
    return tuple(sorted(obstacles, key=lambda each: each.distance_m))


def _slabs_crossed(
    world: RadioWorld, ap: int, place_m: Floats, floor: int
) -> list[tuple[int, float]]:
    """From the AP on: the floor above each slab, and what it adds to the loss of those before."""
    own, plans = int(world.ap_floor[ap]), world.building.floors
    if floor == own:
        return []
    each = np.arange(len(plans))
    counts = world.slab_counts(place_m[None], np.array([floor]), slice(ap, ap + 1), each)
    crossed = sorted(counts.nonzero()[0].tolist(), reverse=floor < own)
    if world.floor_table_db is not None:
        return list(zip(crossed, np.diff(world.floor_table_db).tolist(), strict=False))
    ray_m = place_m - world.ap_positions_m[ap]
    cosine = abs(ray_m[2]) / max(math.hypot(*ray_m), 1e-9)
    carrier_ghz = float(world.frequency_ghz[ap])
    return [(n, float(plans[n].slab.loss_db(carrier_ghz, cosine, "TM"))) for n in crossed]


def _with_saturation(world: RadioWorld, walls: list[Obstacle]) -> list[Obstacle]:
    """Where wall loss saturates, each wall costs what it adds to those before it."""
    if world.settings.wall_saturation_db is None:
        return walls
    walls = sorted(walls, key=lambda wall: wall.distance_m)
    so_far_db = world.walls_cost_db(np.cumsum([0.0, *(wall.loss_db for wall in walls)]))
    added_db = np.diff(so_far_db).tolist()
    return [replace(wall, loss_db=db) for wall, db in zip(walls, added_db, strict=True)]


def _share_to(wall: Wall, origin_m: Floats, ray_m: Floats) -> float:
    """How far along the ray the wall's line is, from 0 to 1."""
    (x0, y0), (x1, y1) = wall.start, wall.end
    normal = np.array([y1 - y0, x0 - x1])
    return float(normal @ (wall.start - origin_m[:2]) / (normal @ ray_m[:2]))


def explain_spot(world: RadioWorld, place_m: Floats, floor: int) -> list[Link]:
    """One link per radio that is on the air, the strongest first."""
    budget = world.budget(place_m[None], np.array([floor]))
    terms = vars(budget) | {"rss_dbm": budget.rss_dbm}
    links = [
        Link(
            ap=ap.name,
            distance_m=float(np.linalg.norm(place_m - world.ap_positions_m[index])),
            obstacles=explain_link(world, index, place_m, floor),
            **{name: float(term[0, index]) for name, term in terms.items()},
        )
        for index, ap in enumerate(world.access_points)
        if ap.name not in world.silent
    ]
    return sorted(links, key=lambda link: -link.rss_dbm)
