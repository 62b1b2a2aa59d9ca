"""The correspondence between scans and a scenario: APs, frequencies, floors and area."""

import math
from dataclasses import dataclass, replace

import numpy as np
import shapely
from pydantic import ValidationError

from simulator.arrays import Ints
from simulator.building.building import Building
from simulator.errors import InputError
from simulator.networks import Networks
from simulator.scans import Scans
from simulator.scenario.measurement import Device
from simulator.scenario.radio import AccessPoint, Layout, Neighbours, band_index
from simulator.simulation import Simulation
from wallwave.calibration.ap_places import DRAWN_AT_RANDOM, LISTED, UNLISTED
from wallwave.calibration.coordinate_frames import check_frame, likeliest_first_floor
from wallwave.calibration.radios import by_radio
from wallwave.calibration.surveyed_site import survey_of, widened
from wallwave.calibration.unlisted_aps import FEWEST_HEARD, names_by_radio, stated_band
from wallwave.scans.alignment import match_aps
from wallwave.tables.cells import list_names

_STRAY_M = 5.0
"""A scan farther than this from the floors' hull is not in the building that was drawn."""
_FLOOR_SLACK_M = 0.5
"""A height this far below a floor is still on it."""


@dataclass(frozen=True, eq=False)
class Match:
    """A scenario and scans, in each other's terms."""

    plain: Simulation
    """The given one, with the scans' floor numbers, their area, and the APs that it lacked."""
    sim: Simulation
    """The same, with each radio listed as an AP, at the scans' frequencies."""
    scans: Scans
    """Those inside the building, with floors counted from 0, z at the receiver's height, and a
    column for each radio. Their `notes` say what was changed or left out."""
    boxes: list[tuple[float, list[str]]]
    """For each AP, the trust in its place (see `ap_places`), and the names of its radios."""


def match_scans(
    given: Simulation, scans: Scans, first_floor: int | None, trust_positions: bool, blank: bool
) -> Match:
    """`first_floor` is the scans' number for the lowest floor. A `blank` plan's APs are ignored."""
    # A generated building or layout is written out: the fit holds for that one only.
    plain = given.variant(given.plain_scenario(), trial=0)
    # Phones that the scenario describes are kept. The other labels and the notes are left behind.
    device = scans.device if given.scenario.receiver.device == Device() else None
    ghz = scans.frequencies_ghz
    scans = Scans(
        scans.rss,
        scans.positions,
        scans.ap_names,
        scans.floor,
        device=device,
        frequencies_ghz=ghz,
        walk=scans.walk,
    )
    blank |= isinstance(given.scenario.access_points, Layout) and bool(
        (match_aps(plain.ap_names, scans.ap_names) < 0).all()
    )
    listed = None if blank else _by_radio(plain, scans)
    plain, scans = _on_floors(plain, scans, first_floor, listed)
    scans = _inside(plain.building, scans)
    floor = np.asarray(scans.floor)
    scans = replace(scans, positions=plain.places(scans.positions, floor)[0])
    if not blank and not trust_positions:
        check_frame(*_by_radio(plain, scans))
    if wider := widened(plain, survey_of(scans.positions[:, :2], floor)[0]):
        scans = _noted(
            scans, "Widened the outline to hold the places that were surveyed outside it."
        )
        plain = plain.variant(plain.scenario.with_overrides(wider))
    trust = {} if blank else {ap.name: LISTED for ap in plain.access_points}
    if isinstance(given.scenario.neighbours, Neighbours) and not blank:
        trust |= {ap.name: DRAWN_AT_RANDOM for ap in plain.access_points[plain.own_ap_count :]}
    plain, scans = _with_unlisted_aps(plain, scans, blank)
    sim, scans = _by_radio(plain, scans)
    boxes = {ap.name: [ap.name] for ap in plain.access_points}
    for radio, box in plain.networks().radios.box_of:
        boxes[box].append(radio)
    return Match(plain, sim, scans, [(trust.get(n, UNLISTED), boxes[n]) for n in boxes])


def _by_radio(plain: Simulation, scans: Scans) -> tuple[Simulation, Scans]:
    sim = by_radio(plain, scans)
    return _with_frequencies(sim, _with_aps_of(sim, plain.networks(), scans))


def _with_unlisted_aps(plain: Simulation, scans: Scans, blank: bool) -> tuple[Simulation, Scans]:
    """Each radio that the scenario lacks becomes an AP, as yet at no particular place."""
    known = np.empty(0, int) if blank else match_aps(plain.ap_names, scans.ap_names)
    first_of = dict(zip(known.tolist(), () if blank else plain.access_points, strict=False))
    radios, seldom = names_by_radio(scans, {c: c in first_of for c in known.tolist() if c >= 0})
    aps = {ap.name: ap for ap in (() if blank else plain.access_points)}
    for column, further in radios.items():
        ap = first_of.get(column) or _new_ap(scans, column)
        names = (*ap.other_names, *sorted(scans.ap_names[each] for each in further))
        aps[ap.name] = ap.model_copy(update={"other_names": names}) if further else ap
    if not aps:
        raise InputError(
            f"no AP is heard at {FEWEST_HEARD} or more places, so none can be given a place; "
            "survey more places, or check `not_heard=`"
        )
    if seldom:
        what = f"{len(seldom):,} AP(s) that are heard at under {FEWEST_HEARD} places"
        scans = _noted(
            scans, f"Could not fit {what}: {list_names([scans.ap_names[c] for c in seldom])}."
        )
    others = [aps.pop(ap.name) for ap in plain.access_points[plain.own_ap_count :] if not blank]
    impostors = () if blank else plain.networks().impostors
    lists = {"access_points": [*aps.values(), *impostors], "neighbours": others or None}
    return plain.variant(plain.scenario.with_overrides(lists)), scans


def _new_ap(scans: Scans, column: int) -> AccessPoint:
    name = scans.ap_names[column]
    try:
        return AccessPoint(name=name, at=(0, 0), **stated_band(scans, column))
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"the AP {name[:40]!r}: {problem['loc'][0]}: {problem['msg']}") from None


def _noted(scans: Scans, note: str) -> Scans:
    return replace(scans, notes=(*scans.notes, note))


def _with_aps_of(sim: Simulation, networks: Networks, scans: Scans) -> Scans:
    names = tuple(ap.name for ap in sim.access_points)
    columns = match_aps(names, scans.ap_names)
    rss = np.where(columns >= 0, scans.rss[:, columns], np.nan)
    if np.isnan(rss).all():
        raise InputError(
            f"the scans hear no AP of the scenario: it has {list_names(names)}, and they have "
            f"{list_names(scans.ap_names)}; give each AP its name in the scans, in the scenario's "
            "access_points, or pick another column of names with `ap=`"
        )
    copied = np.isin(names, [str(ap.copies) for ap in networks.impostors]) & (columns >= 0)
    if listed := [scans.ap_names[column] for column in columns[copied]]:
        what = f"{len(listed):,} AP(s) whose readings may be an impostor's"
        scans = _noted(scans, f"Left out {what}: {list_names(listed)}.")
    rss[:, copied] = np.nan
    if np.isnan(rss).all():
        raise InputError("an impostor copies every AP that the scans hear; remove its `copies`")
    ghz = scans.frequencies_ghz
    ghz = None if ghz is None else np.where(columns >= 0, ghz[columns], np.nan)
    return replace(scans, rss=rss, ap_names=names, frequencies_ghz=ghz)


def _with_frequencies(sim: Simulation, scans: Scans) -> tuple[Simulation, Scans]:
    if scans.frequencies_ghz is None:
        return sim, scans
    aps, changes = [], []
    for ap, ghz in zip(sim.access_points, scans.frequencies_ghz.tolist(), strict=True):
        if math.isnan(ghz) or math.isclose(ghz, ap.carrier_ghz):
            aps.append(ap)
            continue
        same_band = band_index(ghz) == band_index(ap.carrier_ghz)
        if ap.frequency_ghz or not same_band:  # A plan that names only a band has no channel.
            changes.append(f"{ap.name}: {ghz:g} for {ap.carrier_ghz:g}")
        band = ap.band if same_band else None
        aps.append(ap.model_copy(update={"frequency_ghz": ghz, "band": band}))
    if changes:
        note = f"The scans' frequencies in GHz replace the plan's for {len(changes):,} AP(s)"
        scans = _noted(scans, f"{note}: {list_names(changes)}.")
    own, others = aps[: sim.own_ap_count], aps[sim.own_ap_count :] or None
    scenario = sim.scenario.with_overrides({"access_points": own, "neighbours": others})
    return sim.variant(scenario), scans


def _on_floors(
    sim: Simulation, scans: Scans, first_floor: int | None, listed: tuple[Simulation, Scans] | None
) -> tuple[Simulation, Scans]:
    """`listed` is the same by radio, if the scenario has APs that the scans hear."""
    if scans.floor is None:
        return sim, replace(scans, floor=_floors_by_height(sim.building, scans))
    first = _first_floor(sim, listed, scans.floor) if first_floor is None else first_floor
    floor = scans.floor - first
    drawn = (floor >= 0) & (floor < len(sim.building.floors))
    if not drawn.any():
        raise InputError(
            f"with `first_floor={first}`, no scan is on a floor of the scenario; give the "
            "number that the scans use for its lowest floor"
        )
    scans = replace(scans, floor=floor)
    if first != sim.first_floor:
        note = f"The scans' floor {first} is the lowest; the new scenario numbers its scans alike."
        scans = _noted(scans, note)
    if first != sim.first_floor or first_floor is not None:
        sim = sim.variant(sim.scenario.with_overrides({"building.first_floor": int(first)}))
    if drawn.all():
        return sim, scans
    note = f"Left out {(~drawn).sum():,} scan(s) on floors that the scenario lacks."
    return sim, _noted(scans.take(drawn), note)


def _floors_by_height(building: Building, scans: Scans) -> Ints:
    if scans.positions.shape[1] == 2:
        if len(building.floors) > 1:
            raise InputError(
                f"the scenario has {len(building.floors)} floors, and the scans do not say which "
                "they are on; add a column of floors, and name it with `floor=`"
            )
        return np.zeros(len(scans), dtype=np.int64)
    z_m, top_m = scans.positions[:, 2], building.elevations_m[-1] + building.floors[-1].height_m
    if z_m.min() < -_FLOOR_SLACK_M or z_m.max() >= top_m:
        raise InputError(
            f"the scans' heights run from {z_m.min():g} to {z_m.max():g} m, and the building's "
            f"from 0 to {top_m:g} m; name a column of floors with `floor=`, or drop the heights "
            "with `ignore=`"
        )
    return building.floor_at(z_m + _FLOOR_SLACK_M)


def _first_floor(sim: Simulation, listed: tuple[Simulation, Scans] | None, labels: Ints) -> int:
    """The scans' number for the lowest floor, if only one is plausible."""
    count = len(sim.building.floors)
    possible = range(labels.max() - count + 1, labels.min() + 1)
    if not possible:
        # A stated numbering holds for scans that cover the whole building, and more.
        stated = sim.scenario.building.first_floor
        if stated is not None and labels.min() <= stated <= labels.max() - count + 1:
            return stated
        raise InputError(
            f"the scans are on floors {labels.min()} to {labels.max()}, and the scenario has "
            f"{count} floor(s); say which is its lowest with `first_floor=`"
        )
    if listed is None:
        return sim.first_floor if sim.first_floor in possible else possible[-1]
    best = likeliest_first_floor(*listed, labels, possible)
    if best == sim.first_floor or sim.first_floor not in possible:
        return best
    raise InputError(
        f"the scans fit other floors better, as if their floor {best} were the scenario's lowest; "
        f"say which it is with `first_floor={best}` or `first_floor={sim.first_floor}`"
    )


def _inside(building: Building, scans: Scans) -> Scans:
    """A courtyard, or a bridge that the plan omits, counts as inside."""
    xy_m = scans.positions[:, :2]
    hull = shapely.GeometryCollection([plan.area for plan in building.floors]).convex_hull
    inside = shapely.intersects_xy(hull.buffer(_STRAY_M), *xy_m.T)
    strays = f"{(~inside).sum():,} of {len(scans):,} scans are outside the building"
    if inside.mean() < 0.5 or scans.blind[inside].all():
        spans = (_span(*xy_m.min(axis=0), *xy_m.max(axis=0)), _span(*building.bounds_m))
        raise InputError(
            f"{strays}: they lie at {spans[0]}, and it lies at {spans[1]}; check `unit=`, `x=` "
            "and `y=`, import the plan again with `shift=`, or keep only this building's scans"
        )
    scans = replace(scans, positions=xy_m)
    return scans if inside.all() else _noted(scans.take(inside), f"{strays}, and were left out.")


def _span(x0: float, y0: float, x1: float, y1: float) -> str:
    return f"x = {x0:,.0f} to {x1:,.0f} m, y = {y0:,.0f} to {y1:,.0f} m"
