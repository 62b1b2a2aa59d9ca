"""The statistics that tell real scans from a textbook's, for simulated and measured scans alike."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from localization.places import reference_points
from localization.storeys import on_one_plan
from simulator.arrays import Floats, Ints
from simulator.scans import Scans
from wallwave.scoring.methods import resolve_methods
from wallwave.scoring.score import score
from wallwave.scoring.sites import Site

STRONG_DBM = -75.0
"""Some 20 dB above a phone's sensitivity, where a textbook's receiver misses nothing."""
FEWEST_REPEATS = 5
"""Scans of a place that are needed for its misses, and readings of a link for its SD."""
TWIN_CORRELATION = 0.98
_FEWEST_PLACES = 10
"""The maps of APs that are heard at fewer places correlate by chance."""


@dataclass(frozen=True)
class Statistic:
    label: str
    unit: str
    """With "%", the value is a share from 0 to 1."""
    decimals: int
    needs: str = ""
    """What scans must have to give it."""

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def text(self, value: float) -> str:
        if math.isnan(value):
            return "–"
        return f"{value * (100 if self.unit == '%' else 1):.{self.decimals}f}"


_REPEATS = f"{FEWEST_REPEATS} or more scans at a place"
STATISTICS = {
    "median_dbm": Statistic("Median reading", "dBm", 0),
    "p99_dbm": Statistic("99th percentile of readings", "dBm", 0),
    "strong_miss_share": Statistic(
        f"Misses of APs above {STRONG_DBM:g} dBm", "%", 1, f"{_REPEATS}, and an AP that strong"
    ),
    "scan_sd_median_db": Statistic("Scan-to-scan SD, median link", "dB", 1, _REPEATS),
    "scan_sd_p90_db": Statistic("Scan-to-scan SD, 90th percentile", "dB", 1, _REPEATS),
    "identical_share": Statistic("Scans identical to the one before", "%", 1, "two scans"),
    "twin_share": Statistic(
        "APs with a near copy", "%", 0, f"two APs that are heard at {_FEWEST_PLACES} places"
    ),
    "aps_per_scan": Statistic("APs heard in a scan", "", 1),
    "error_over_spacing": Statistic("wknn's error over the spacing", "", 2, "more places"),
    "floor_hit_rate": Statistic("wknn finds the floor", "%", 1, "several floors"),
}


def site_statistics(site: Site) -> dict[str, float]:
    """Each of the `STATISTICS`, or NaN. All but `wknn`'s are those of the survey."""
    values = scan_statistics(site.survey)
    run = score(site, resolve_methods(["wknn"]), radius=False, diagnostics=False).runs["wknn"]
    if run.fixes_m is not None:
        metrics = site.truth.metrics(run.fixes_m)
        values["error_over_spacing"] = metrics["mean_m"] / spacing_m(site.survey)
        if len(np.unique(site.truth.floor_of(site.survey.positions))) > 1:
            values["floor_hit_rate"] = metrics["floor_hit_rate"]
    return {key: values.get(key, math.nan) for key in STATISTICS}


def scan_statistics(scans: Scans) -> dict[str, float]:
    """Those that need no test. A link is one AP at one place, whatever its coordinates' jitter."""
    place = reference_points(scans.positions)[1]
    heard = ~np.isnan(scans.rss)
    scans_at = np.bincount(place)[:, None]
    members = csr_array((np.ones(len(place)), (place, np.arange(len(place)))))
    filled_dbm = np.where(heard, scans.rss, 0.0)
    count, total, squares = (members @ each for each in (heard, filled_dbm, filled_dbm**2))
    mean_dbm = total / np.where(count, count, np.nan)
    median_dbm, p99_dbm = np.percentile(scans.rss[heard], [50, 99]).tolist()
    values = {
        "median_dbm": median_dbm,
        "p99_dbm": p99_dbm,
        "identical_share": _identical_share(filled_dbm, place),
        "twin_share": _twin_share(mean_dbm),
        "aps_per_scan": float(heard.sum(axis=1).mean()),
    }
    if (strong := (mean_dbm > STRONG_DBM) & (scans_at >= FEWEST_REPEATS)).any():
        values["strong_miss_share"] = float(1 - (count / scans_at)[strong].mean())
    if (repeated := count >= FEWEST_REPEATS).any():
        variance_db2 = (squares - total * mean_dbm)[repeated] / (count[repeated] - 1)
        sd_db = np.percentile(np.sqrt(variance_db2.clip(0)), [50, 90]).tolist()
        values["scan_sd_median_db"], values["scan_sd_p90_db"] = sd_db
    return values


def spacing_m(survey: Scans) -> float:
    """The median distance from a place to the nearest other on its storey; NaN if none has one."""
    plan_m = on_one_plan(reference_points(survey.positions)[0])
    storeys = (plan_m[plan_m[:, 2] == storey, :2] for storey in np.unique(plan_m[:, 2]))
    distinct = (np.unique(xy_m, axis=0) for xy_m in storeys)
    nearest_m = [KDTree(xy_m).query(xy_m, [2])[0] for xy_m in distinct if len(xy_m) > 1]
    return float(np.median(np.concatenate(nearest_m))) if nearest_m else math.nan


def _identical_share(filled_dbm: Floats, place: Ints) -> float:
    """Places are taken in the order of their first scans, so a walk's copies count too."""
    first_row = np.unique(place, return_index=True)[1]
    order = np.argsort(first_row[place], kind="stable")
    rows = filled_dbm[order[np.count_nonzero(filled_dbm, axis=1)[order] > 0]]
    return float((rows[1:] == rows[:-1]).all(axis=1).mean()) if len(rows) > 1 else math.nan


def _twin_share(mean_dbm: Floats) -> float:
    """The share of APs whose map is nearly another's. Not heard counts as the weakest mean."""
    maps_db = np.nan_to_num(mean_dbm - np.nanmin(mean_dbm))
    mapped = (np.isfinite(mean_dbm).sum(axis=0) >= _FEWEST_PLACES) & (np.ptp(maps_db, axis=0) > 0)
    if mapped.sum() < 2:
        return math.nan
    correlation = np.asarray(np.corrcoef(maps_db[:, mapped].T))
    np.fill_diagonal(correlation, 0)
    return float(np.mean(correlation.max(axis=1) > TWIN_CORRELATION))
