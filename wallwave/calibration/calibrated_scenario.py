"""The calibrated scenario: the given one, with fitted parameters and measured shadowing."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np

from simulator.arrays import Floats
from simulator.building.building import Building
from simulator.building.materials import Material, Materials
from simulator.building.walls import Wall, merge_walls
from simulator.scenario.building import Floor, Surface
from simulator.scenario.radio import BANDS
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.calibration.links import Barrier
from wallwave.calibration.parameters import Parameter, Parameters
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.radios import in_boxes
from wallwave.calibration.receiver_habits import PHONE_SD
from wallwave.calibration.regression import Fit
from wallwave.scans.alignment import match_aps

Part = TypeVar("Part", bound=Surface)

_UNHEARD_BY_DB = 6.0
"""So far below the weakest reading, noise seldom lifts a signal into a scan."""
_SHADOWING_BESIDE_WALLS_DB = 7.0
"""What the fit leaves in HCXY when it has the plan. Without the plan it leaves 11 dB."""


def calibrated_scenario(plain: Simulation, sim: Simulation, estimates: Parameters) -> Scenario:
    """`plain` lists its floors and its APs. `sim` is the one that was fitted, radio by radio."""
    given = sim.scenario
    propagation = given.propagation.model_dump(
        exclude={"model": True, "shadowing": {"measured", "local_share"}}, exclude_unset=True
    )
    shadowing = propagation.pop("shadowing", {}) | _values(estimates.shadowing)
    if given.conditions == "field":  # Off, unless they are among the estimates.
        propagation |= {"clutter_db_per_m": 0, "wall_saturation_db": None}
    receiver = given.receiver.model_dump(exclude={*estimates.refuted_keys}, exclude_unset=True)
    if given.receiver.ble_noise_db is not None:  # Or stating `noise_db` would replace it.
        receiver["ble_noise_db"] = given.receiver.ble_noise_db
    losses_db = {b: _rounded(p.value) for b, p in estimates.losses_db.items() if not p.note}
    powers_dbm = {
        name: min(max(dbm, -100), 100) for name, dbm in _values(estimates.powers_dbm).items()
    }
    aps, own = in_boxes(plain, sim, powers_dbm, estimates.antennas_db), plain.own_ap_count
    calibrated = given.with_overrides(
        {
            "propagation": propagation | _values(estimates.propagation) | {"shadowing": shadowing},
            "receiver": receiver,
            **{f"receiver.{key}": value for key, value in _values(estimates.receiver).items()},
            "access_points": [*aps[:own], *plain.networks().impostors],
            "neighbours": aps[own:] or None,
        }
    )
    return _with_losses(calibrated, sim, losses_db)


def phone_overrides(given: Scenario, means: PlaceMeans, estimates: Parameters) -> dict[str, Any]:
    """The survey's phones, each as often as it was used. The test's stays an unknown one."""
    if not means.phones and PHONE_SD not in estimates.receiver:
        return {}
    shares = means.phone_shares.mean(axis=0).tolist()
    phones = [
        {"name": name, "offset_db": round(offset.value, 2), "share": _rounded(share)}
        for (name, offset), share in zip(estimates.phones_db.items(), shares, strict=True)
    ]
    unknown = {"changes.device": given.changes.device} if given.changes.device else {}
    return ({"receiver.device": phones} if phones else {}) | unknown


def ageing_overrides(calibrated: Scenario) -> dict[str, float]:
    """Ageing is a share of the shadowing, but the part that stands in for walls does not age."""
    ratio = _SHADOWING_BESIDE_WALLS_DB / cast(float, calibrated.propagation.shadowing.sigma_db)
    return {"changes.ageing": _rounded(calibrated.changes.ageing * ratio**2)} if ratio < 1 else {}


def box_gaps_db(calibrated: Simulation, estimates: Parameters) -> dict[str, Floats]:
    """By radio, the part of its fitted power and pattern that its box's one set cannot hold."""
    radios = calibrated.networks().radios
    paired = {name for pair in radios.box_of for name in pair} & estimates.powers_dbm.keys()
    return {
        ap.name: np.append(
            estimates.powers_dbm[ap.name].value - ap.radiated_dbm,
            estimates.antennas_db.get(ap.name, pattern_db) - pattern_db,
        )
        for ap, pattern_db in zip(radios.access_points, radios.antenna_weights_db.T, strict=True)
        if ap.name in paired
    }


def measured_shadowing(
    calibrated: Simulation, means: PlaceMeans, fit: Fit, estimates: Parameters
) -> dict[str, Any]:
    """The shadowing at each fitted position: the best estimate, also where an AP was not heard."""
    links, gaps_db = fit.links, box_gaps_db(calibrated, estimates)
    shadowing_db = fit.shadowing_db(estimates.local_db)[0]
    for name in gaps_db.keys() & means.ap_names:
        rows = links.ap == means.ap_names.index(name)
        shadowing_db[rows] += links.own_terms[rows] @ gaps_db[name][: links.own_terms.shape[2]]
    places, column = np.unique(links.place[links.valid], return_inverse=True)
    aps, row = np.unique(links.ap[np.nonzero(links.valid)[0]], return_inverse=True)
    # Links beyond the fit's range were not heard, and the stored values must keep them so.
    smooth = calibrated.variant(
        calibrated.scenario.with_overrides({"propagation.shadowing.sigma_db": 0})
    )
    signal_dbm = smooth.mean_rss(means.xy_m[places], smooth.first_floor + means.floor[places])
    signal_dbm = signal_dbm[:, match_aps(means.ap_names, smooth.ap_names)[aps]]
    values_db = np.minimum(means.weakest_dbm - _UNHEARD_BY_DB - signal_dbm.T, 0)
    values_db[row, column] = shadowing_db[links.valid]
    radios = {ap.name: ap for ap in calibrated.networks().radios.access_points}
    heard = [radios.get(means.ap_names[number]) for number in aps.tolist()]
    return {
        "points": means.places[places].tolist(),
        "access_points": [
            {"name": ap.name, "at": ap.at, "floor": ap.floor, "shadowing_db": shadowing_db}
            for ap, shadowing_db in zip(heard, values_db.round(1).tolist(), strict=True)
            if ap
        ],
    }


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _values(section: dict[str, Parameter]) -> dict[str, float]:
    return {key: _rounded(parameter.value) for key, parameter in section.items()}


def _with_losses(scenario: Scenario, sim: Simulation, losses_db: dict[Barrier, float]) -> Scenario:
    """Fitted materials get a definition. A bare `loss_db` stays one, unless it differs by band."""
    definitions: dict[str, Any] = dict(scenario.materials)
    given = Materials.from_schema(scenario.materials)
    surfaces: dict[Material, Surface] = {}
    for material in dict.fromkeys(barrier.material for barrier in losses_db):
        in_bands = [Barrier(material, band) for band in range(len(BANDS))]
        fitted_db = [losses_db[barrier] for barrier in in_bands if barrier in losses_db]
        if not _is_named(material, given) and len(fitted_db) == 1:
            surfaces[material] = Surface(loss_db=fitted_db[0])
            continue
        name = material.name
        if not _is_named(material, given):
            name = f"was {name}"
            while name.casefold() in map(str.casefold, definitions):
                name += "'"
        definitions[name] = {"loss_db": [losses_db.get(b, _rounded(b.loss_db)) for b in in_bands]}
        surfaces[material] = Surface(material=name)

    def refitted(part: Part) -> Part:
        surface = None if part.loss_db is None else surfaces.get(given.of(part, "", ()))
        return part.model_copy(update=dict(surface)) if surface else part

    floors = []
    for floor in scenario.building.floors or ():
        lists = floor.model_fields_set & {"rooms", "walls", "doors"}
        parts: dict[str, Any] = {key: tuple(map(refitted, getattr(floor, key))) for key in lists}
        if "slab" in floor.model_fields_set:
            parts["slab"] = refitted(floor.slab)
        floors.append(floor.model_copy(update=parts))
    scenario = scenario.with_overrides({"materials": definitions, "building.floors": floors})
    return _with_same_walls(scenario, sim.building, surfaces)


def _is_named(material: Material, materials: Materials) -> bool:
    return material.built_in or material in materials.own


def _with_same_walls(
    scenario: Scenario, building: Building, surfaces: dict[Material, Surface]
) -> Scenario:
    """Of two walls that coincide the lossier counts, so new losses could swap the one fitted.

    On a floor where they would, the walls are written out as they stood.
    """
    materials = Materials.from_schema(scenario.materials)
    new = {old: materials.of(surface, "", ()) for old, surface in surfaces.items()}

    def refitted(walls: Sequence[Wall]) -> list[Wall]:
        return [wall._replace(material=new.get(wall.material, wall.material)) for wall in walls]

    changes, number, tolerance_m = {}, 0, scenario.building.tolerance_m
    for index, floor in enumerate(scenario.building.floors or ()):
        drawn = building.floors[number].drawn
        number += floor.repeat
        stood = refitted(merge_walls(drawn, tolerance_m))
        if _lengths_m(stood) != _lengths_m(merge_walls(refitted(drawn), tolerance_m)):
            changes[f"building.floors.{index}.walls"] = [
                _wall_entry(wall, floor, materials) for wall in stood
            ]
    return scenario.with_overrides(changes)


def _lengths_m(walls: Sequence[Wall]) -> dict[Material, float]:
    lengths_m: dict[Material, float] = defaultdict(float)
    for wall in walls:
        lengths_m[wall.material] += math.dist(wall.start, wall.end)
    return {material: round(length_m, 3) for material, length_m in lengths_m.items()}


def _wall_entry(wall: Wall, floor: Floor, materials: Materials) -> dict[str, Any]:
    material = wall.material
    entry: dict[str, Any] = {"from": wall.start, "to": wall.end}
    if _is_named(material, materials):
        entry["material"] = material.name
    else:
        entry["loss_db"] = material.band_loss_db[0]
    if wall.kind == "wall" and wall.name:
        entry["name"] = wall.name
    if (wall.base_m, wall.top_m) != (0, floor.height_m):
        entry |= {"base_m": wall.base_m, "height_m": wall.top_m}
    return entry
