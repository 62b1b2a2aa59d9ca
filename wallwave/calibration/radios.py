"""From a scenario's boxes to one entry for each radio, which the fit needs, and back."""

from collections.abc import Iterator, Mapping

import numpy as np

from simulator.arrays import Floats
from simulator.scans import Scans
from simulator.scenario.radio import BAND_CARRIER_GHZ, AccessPoint, band_index
from simulator.simulation import Simulation
from wallwave.scans.alignment import match_aps
from wallwave.tables.cells import list_names

RANDOM_GAINS = ("gain_sd_db", "antenna_sd_db")
"""Keys of `propagation` whose draws are not the real building's. The fit replaces them."""
_NOTABLE_GAP_DB = 1.5


def by_radio(plain: Simulation, scans: Scans) -> Simulation:
    """With each second band that the scans hear as an AP, and no impostors or random gains."""
    radios = plain.networks().radios
    box_of = dict(radios.box_of)
    columns = match_aps(tuple(ap.name for ap in radios.access_points), scans.ap_names)
    heard = (columns >= 0) & ~np.isnan(scans.rss[:, columns]).all(axis=0)
    second = [
        ap for ap, on in zip(radios.access_points, heard, strict=True) if on and ap.name in box_of
    ]

    def listed(boxes: tuple[AccessPoint, ...]) -> list[AccessPoint]:
        names = {box.name for box in boxes}
        aps = [*boxes, *(ap for ap in second if box_of[ap.name] in names)]
        return [_with(ap, second_band=None, networks=1, other_names=()) for ap in aps]

    own, settings = plain.own_ap_count, plain.scenario.propagation
    changed = {
        "access_points": listed(plain.access_points[:own]),
        "neighbours": listed(plain.access_points[own:]) or None,
    }
    gains = {f"propagation.{key}": 0 for key in RANDOM_GAINS if getattr(settings, key)}
    return plain.variant(plain.scenario.with_overrides(changed | gains))


def in_boxes(
    plain: Simulation,
    sim: Simulation,
    powers_dbm: Mapping[str, float],
    antennas_db: Mapping[str, Floats],
) -> list[AccessPoint]:
    """The APs of `plain`, with the carriers of `sim` and these powers and patterns of its radios.

    Two Wi-Fi radios in a box have one of each, which is the mean of theirs.
    """
    radios = {ap.name: ap for ap in sim.access_points}
    second_of = {box: radio for radio, box in plain.networks().radios.box_of}
    boxes = []
    for given in plain.access_points:
        box, band = radios[given.name], given.second_band
        names = [box.name]
        if band and "ble" not in (band, box.band):
            names.append(second_of[box.name])
            if band_index(BAND_CARRIER_GHZ[band]) == band_index(box.carrier_ghz):
                band = None  # The scans have put the first radio in this band.
        if fitted_dbm := [powers_dbm[name] for name in names if name in powers_dbm]:
            box = box.model_copy(update={"power_dbm": float(f"{np.mean(fitted_dbm):.4g}")})
        if patterns_db := [antennas_db[name] for name in names if name in antennas_db]:
            box = _with(
                box, antenna_db=tuple((np.mean(patterns_db, axis=0).round(1) + 0.0).tolist())
            )
        boxes.append(
            _with(box, second_band=band, networks=given.networks, other_names=given.other_names)
        )
    return boxes


def about_radios(plain: Simulation, gaps_db: Mapping[str, float]) -> Iterator[str]:
    """`gaps_db` is each fitted radio's power, less what the new scenario gives it."""
    second = [radio for radio, _ in plain.networks().radios.box_of]
    own_count = sum(bool(ap.second_band) for ap in plain.access_points[: plain.own_ap_count])
    if unheard := [radio for radio in second[:own_count] if radio not in gaps_db]:
        yield f"The scans do not hear the second band of {len(unheard):,} AP(s); it is not fitted."
    gaps = [gaps_db[radio] for radio in second if radio in gaps_db]
    if gaps and abs(np.mean(gaps)) > _NOTABLE_GAP_DB:
        yield (
            f"Second bands are {np.mean(gaps):+.1f} dB from the power that their AP gives them. To "
            f"fit a power for each, list {list_names(second)} as APs of their own."
        )


def _with(ap: AccessPoint, **values: object) -> AccessPoint:
    """Sets only the keys that change, so that a written file spells out no default."""
    changed = {k: v for k, v in values.items() if getattr(ap, k) != v}
    return ap.model_copy(update=changed)
