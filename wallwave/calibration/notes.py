"""What a calibration's reader must know: what was assumed, changed, or could not be fitted."""

from collections.abc import Iterator

import numpy as np

from simulator.simulation import Simulation
from wallwave.calibration.ap_places import LISTED, UNLISTED
from wallwave.calibration.calibrated_scenario import box_gaps_db
from wallwave.calibration.held_out import CALIBRATED, DISTANCE_ONLY, HeldOut
from wallwave.calibration.links import MeasuredLinks
from wallwave.calibration.parameters import Parameters
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.radios import about_radios
from wallwave.calibration.site_fit import SiteFit
from wallwave.calibration.surveyed_site import FEWEST_PLACES
from wallwave.scoring.effects import unmodelled_effects
from wallwave.tables.cells import list_names

_FEWEST_LINKS_TO_CORRELATE = 30
_WEAK_CORRELATION = -0.3
"""Between RSS and log distance. Above this, over enough links, names or places are suspect."""
_FAR_M = 1.0
"""An AP that moved less than this has only changed the side of its wall."""
_FEW_PLACES = 20
_MOST_SYSTEM_LOSS_DB = 25.0
"""Twice that of `field`, which was measured on a building's own APs."""
_THINNEST_SHARE = 0.05
"""Places whose spread across their main axis is under this share of that along it are a line."""


def doubts(site: SiteFit) -> Iterator[str]:
    """Why the survey is too thin, or too odd, for the twin to be trusted."""
    xy_m, links = site.means.xy_m, site.fit.links
    same_floor = links.heard & ~links.slabs.any(axis=2)
    rss_dbm, distances_m = links.rss_dbm[same_floor], links.distance_m[same_floor]
    if len(rss_dbm) >= _FEWEST_LINKS_TO_CORRELATE:
        covariance = np.cov(rss_dbm, np.log(np.maximum(distances_m, 1))).round(9)
        if covariance[0, 1] >= _WEAK_CORRELATION * np.sqrt(covariance.diagonal().prod()):
            yield (
                "Readings hardly weaken with distance from their APs. Check the scans' x, y and "
                "`unit=`, and the names and places of any listed APs."
            )
    unlisted = any(trust == UNLISTED for trust, _ in site.match.boxes)
    if len(xy_m) < (_FEW_PLACES if unlisted else FEWEST_PLACES):
        yield f"With only {len(xy_m)} place(s), the fit and every forecast are rough guesses."
    if not unlisted:
        return
    along_m, across_m = np.linalg.svd(xy_m - xy_m.mean(axis=0), compute_uv=False)
    if across_m < _THINNEST_SHARE * along_m:
        yield (
            "The places lie on one line, so the scans cannot show on which side an AP is, nor "
            "how far off. The twin holds only along that line."
        )


def about_calibration(
    site: SiteFit, validation: HeldOut | None, guessed: set[str]
) -> Iterator[str]:
    plain, estimates, calibrated = site.match.plain, site.estimates, Simulation(site.scenario)
    yield from site.match.scans.notes
    yield from _about_scans(site.means, site.fit.links)
    yield from _about_places(site, calibrated)
    yield from about_radios(
        plain, {n: gap[0] for n, gap in box_gaps_db(calibrated, estimates).items()}
    )
    yield from _about_fit(estimates, validation, {ap.copies for ap in plain.networks().impostors})
    yield from _about_scenario(plain, estimates, guessed)
    for key in unmodelled_effects(plain.scenario.receiver, "calibration"):
        yield f"{key} is kept, but the fit does not allow for it."
    fitted = {name for name, each in estimates.named() if "kept" not in each.note}
    unseen = [
        key
        for key in sorted(guessed - _NOT_GUESSES)
        if key.startswith("changes.") or key.rpartition(".")[2] not in fitted
    ]
    if unseen:
        yield f"The scans cannot show these keys, so `field` chose: {', '.join(unseen)}."


_NOT_GUESSES = {
    *("propagation.gain_sd_db", "propagation.clutter_db_per_m", "propagation.wall_saturation_db"),
    *("receiver.body_centred", "receiver.ble_noise_db"),
}
"""Where these are not among the estimates, they are switched off or have nothing to act on."""


def _about_places(site: SiteFit, calibrated: Simulation) -> Iterator[str]:
    trust = {names[0]: trust for trust, names in site.match.boxes}
    given = {ap.name: ap for ap in site.match.plain.access_points}
    if found := [ap for ap in calibrated.access_points if trust[ap.name] == UNLISTED]:
        yield f"Found the places of {len(found):,} AP(s): {list_names([ap.name for ap in found])}."
    if unknown := sum(not (ap.band or ap.frequency_ghz) for ap in found):
        yield (
            f"The scans give no frequency for {unknown:,} of them, so they are put at 2.4 GHz; "
            "the fitted power of one in another band contains that band's further loss."
        )
    if found and calibrated.scenario.propagation.system_loss_db > _MOST_SYSTEM_LOSS_DB:
        yield (
            "Most APs are weak, as those on other floors or next door are. `place` gives a new AP "
            "the median power of access_points, so first move the others' APs to `neighbours`."
        )
    if further := sum(len(ap.other_names) for ap in calibrated.access_points):
        yield f"{further:,} name(s) follow another's signal, and are listed as its other_names."
    near, far = [], []
    for ap in calibrated.access_points:
        then = given[ap.name]
        away_m = np.hypot(*np.subtract(ap.at, then.at))
        if trust[ap.name] == LISTED and (away_m > _FAR_M or ap.floor != then.floor):
            far.append(
                f"{ap.name} by {away_m:.0f} m" + " and to another floor" * (ap.floor != then.floor)
            )
        elif trust[ap.name] == LISTED and away_m:
            near.append(ap.name)
    if far:
        yield f"Moved {len(far):,} AP(s) that the scans put far from their place: {', '.join(far)}."
    if near:
        yield f"Moved {len(near):,} AP(s) by under 1 m, as across a wall: {list_names(near)}."


def _about_scans(means: PlaceMeans, links: MeasuredLinks) -> Iterator[str]:
    used = len(np.unique(links.place[links.valid]))
    if used < means.heard_count.any(axis=1).sum():
        yield f"Used a random {used:,} of the {len(means):,} positions, to bound the work."


def _about_fit(
    estimates: Parameters, validation: HeldOut | None, copied: set[str | None]
) -> Iterator[str]:
    if uncrossed := [estimates.name_of(b) for b, loss in estimates.losses_db.items() if loss.note]:
        yield f"No link crosses {list_names(uncrossed)}: kept at the prior."
    if silent := [
        name for name, power in estimates.powers_dbm.items() if power.note and name not in copied
    ]:
        yield (
            f"{len(silent):,} AP(s) are never heard: {list_names(silent)}. Their power moves with "
            "their band's; if they are off the air, remove them."
        )
    if validation and any(not loss.note for loss in estimates.losses_db.values()):
        scores = validation.scores()
        if scores[CALIBRATED]["rms_db"] > scores[DISTANCE_ONLY]["rms_db"]:
            yield "The walls predict no better than distance alone; is the plan in the right place?"


def _about_scenario(sim: Simulation, estimates: Parameters, guessed: set[str]) -> Iterator[str]:
    given = sim.scenario.propagation
    if sim.path_loss or given.model != "log-distance":
        model = "your own path loss" if sim.path_loss else given.model
        yield f"The model is now log-distance, since {model} has nothing to fit."
    fitted = (barrier.material for barrier, loss in estimates.losses_db.items() if not loss.note)
    if slabs := list(dict.fromkeys(material.name for material in fitted if material.itu)):
        yield f"{list_names(slabs)}: a fitted loss_db replaces the slab's loss by angle."
    if measured := given.shadowing.measured:
        yield f"The new fit replaces the shadowing stored at {len(measured.points):,} places."
    if given.gain_sd_db and "propagation.gain_sd_db" not in guessed:
        yield "Set propagation.gain_sd_db to 0: the fitted powers hold that."
    for key in ("clutter_db_per_m", "wall_saturation_db"):
        if getattr(given, key) and key not in estimates.propagation and sim.building.walls:
            yield f"Switched propagation.{key} off: the scans do not show it."
    if estimates.refuted_keys:
        keys = " and ".join(f"receiver.{key}" for key in estimates.refuted_keys)
        yield f"Dropped {keys}: the scans vary far less than that would make them."
