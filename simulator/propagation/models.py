"""The models of `propagation.model`: which formula, and how it charges walls and floors."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Mask
from simulator.building.materials import Material
from simulator.propagation import path_loss
from simulator.scenario.radio import MODEL_SHADOWING, Propagation

PathLoss = Callable[[Floats, Floats], Floats]
"""A user's own law: (distance_m, frequency_ghz) -> loss in dB, on arrays that broadcast."""


class Links(NamedTuple):
    """Arrays that broadcast to (APs, places)."""

    distance_m: Floats
    frequency_ghz: Floats
    line_of_sight: Mask | bool


class Spread(NamedTuple):
    """The standard deviation and decorrelation distance of shadowing."""

    sigma_db: float
    decorrelation_m: float


_TYPICAL_SHADOWING = Spread(4.0, 5.0)


def default_shadowing(model: str) -> Spread:
    return Spread(*MODEL_SHADOWING.get(model, _TYPICAL_SHADOWING))


@dataclass(frozen=True)
class Model:
    source: str
    distance_loss_db: Callable[[Links, Propagation], Floats]
    wall_loss_db: Callable[[Material], float | None] | None = lambda material: None
    """The model's own loss for a wall, or None for the material's. None in place of the function
    means that the formula already contains the walls."""
    floors_loss_db: Callable[[Floats, Propagation], Floats] | None = None
    """Loss by the number of floors crossed; without it, each slab costs what its material does."""
    blocked_shadowing: Spread | None = None
    """For non-line-of-sight (NLOS) links, in models that treat them apart."""
    settings: tuple[str, ...] = ()
    """Keys of `propagation` that only this model reads."""
    valid_ghz: tuple[float, float] = (0, math.inf)
    valid_m: float = math.inf


def _free_space_db(links: Links, settings: Propagation) -> Floats:
    return path_loss.free_space_db(links.distance_m, links.frequency_ghz)


def _log_distance_db(links: Links, settings: Propagation) -> Floats:
    reference_db: Floats | float | None = settings.reference_loss_db
    if reference_db is None:
        reference_db = path_loss.free_space_db(1.0, links.frequency_ghz)
    loss_db = path_loss.log_distance_db(links.distance_m, settings.exponent, reference_db)
    if settings.clutter_db_per_m:
        loss_db += settings.clutter_db_per_m * links.distance_m
    return loss_db


def _cost231_wall_db(material: Material) -> float | None:
    """COST 231's heavy (6.9 dB) and light (3.4 dB) walls. A user's material keeps its loss."""
    if not material.built_in:
        return None
    return 6.9 if material.name in ("brick", "concrete", "concrete-floor", "metal") else 3.4


MODELS = {
    "free-space": Model(
        "Friis",
        _free_space_db,
        wall_loss_db=None,
        floors_loss_db=lambda floors, _: np.zeros_like(floors),
    ),
    "log-distance": Model(
        "Motley-Keenan",
        _log_distance_db,
        settings=("exponent", "reference_loss_db", "clutter_db_per_m"),
    ),
    "cost231": Model(
        "COST 231 multi-wall",
        _free_space_db,
        wall_loss_db=_cost231_wall_db,
        floors_loss_db=lambda floors, _: path_loss.cost231_floors_db(floors),
        valid_ghz=(1.8, 1.8),
    ),
    "itu-p1238": Model(
        "ITU-R P.1238, N/Lf form",
        lambda links, s: path_loss.p1238_db(links.distance_m, links.frequency_ghz, s.environment),
        wall_loss_db=None,
        floors_loss_db=lambda floors, s: path_loss.p1238_floors_db(floors, s.environment),
        settings=("environment",),
        valid_ghz=(1.8, 2.0),
    ),
    "tgax-residential": Model(
        "IEEE 802.11ax, residential",
        lambda links, _: path_loss.tgax_db(links.distance_m, links.frequency_ghz, breakpoint_m=5),
        wall_loss_db=lambda material: 5.0,
        floors_loss_db=lambda floors, _: path_loss.cost231_floors_db(floors),
    ),
    "tgax-enterprise": Model(
        "IEEE 802.11ax, enterprise",
        lambda links, _: path_loss.tgax_db(links.distance_m, links.frequency_ghz, breakpoint_m=10),
        wall_loss_db=lambda material: 7.0,
    ),
    "3gpp-inh-office": Model(
        "3GPP TR 38.901 InH-Office",
        lambda links, _: path_loss.inh_office_db(*links),
        wall_loss_db=None,
        blocked_shadowing=Spread(8.03, 6.0),
        valid_ghz=(0.5, 100),
        valid_m=150,
    ),
}
