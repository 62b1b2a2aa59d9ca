"""Signs that measured scans are not what their owner takes them for."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.tables.cells import list_names

_STRAY_EXTENTS = 10
_MARGIN_M = 10.0
_NOTABLE_SHARE = 0.05
_ROUNDING_M = 0.25
_NEXT_SCAN_S, _FASTEST_M_S = 10.0, 2.5


def doubts(survey: Scans, test: Scans | None) -> list[str]:
    """Warnings only, since each of these may be intended."""
    found = list(_about_strays("survey", survey))
    if test is not None:
        found += [*_about_strays("test", test), *_about_extent(survey, test)]
        found += [*_about_copies(survey, test), *_about_cut_walks(survey, test)]
    return found


def _about_strays(phase: str, scans: Scans) -> Iterator[str]:
    xy_m = scans.positions[:, :2]
    range_m = np.linalg.norm(xy_m - np.median(xy_m, axis=0), axis=1)
    strays = np.flatnonzero(range_m > _STRAY_EXTENTS * np.percentile(range_m, 90) + _MARGIN_M)
    if len(strays):
        x_m, y_m = xy_m[strays[0]]
        yield (
            f"{len(strays):,} {phase} scan(s) lie very far from the rest, first scan "
            f"{strays[0] + 1:,} at ({x_m:.10g}, {y_m:.10g}). A slip there spoils the errors."
        )


def _about_extent(survey: Scans, test: Scans) -> Iterator[str]:
    surveyed_m, tested_m = survey.positions[:, :2], test.positions[:, :2]
    beyond_m = tested_m - tested_m.clip(surveyed_m.min(axis=0), surveyed_m.max(axis=0))
    if (share := np.mean(np.linalg.norm(beyond_m, axis=1) > _MARGIN_M)) > _NOTABLE_SHARE:
        yield (
            f"{share:.0%} of the test scans lie over {_MARGIN_M:g} m outside the survey. Do both "
            "files have the same origin, axes and unit?"
        )
    if survey.floor is not None and test.floor is not None:
        for floor in np.setdiff1d(test.floor, survey.floor)[:1]:
            yield f"The test has a floor {floor} and the survey does not. Do both count alike?"


def _about_copies(survey: Scans, test: Scans) -> Iterator[str]:
    """A copy has the same readings at the same place, however its coordinates were rounded."""
    sample = test.take(slice(None, None, len(test) // 200 + 1))
    tree = KDTree(survey.positions[:, :2], balanced_tree=False)
    copied = [
        (np.nan_to_num(survey.rss[near]) == np.nan_to_num(rss)).all(axis=1).any()
        for rss, near in zip(
            sample.rss, tree.query_ball_point(sample.positions[:, :2], _ROUNDING_M), strict=True
        )
    ]
    if (share := np.mean(copied)) > 0.5:
        yield (
            f"About {share:.0%} of the test scans are in the survey too, so these errors are too "
            "low. Give other scans, or no test file to cross-validate."
        )


def refuse_shared_walks(survey: Scans, test: Scans) -> None:
    """A walk is in both if a scan of it is, whatever the two files call the walk."""
    if test.walk is None or survey.time_s is None or test.time_s is None:
        return

    def keys(scans: Scans) -> list[int]:
        rows = np.column_stack([np.asarray(scans.time_s), scans.positions, scans.rss])
        return [hash(row.tobytes()) for row in np.nan_to_num(rows)]

    copied = np.isin(keys(test), keys(survey)) & ~test.blind
    # Two simulated walks may start alike, so one shared scan of many is not enough.
    shares = pd.Series(copied).groupby(test.walk).mean()
    if names := [str(name) for name in shares.index[shares > 0.5]]:
        raise InputError(
            f"the test's walk(s) {list_names(names)} are in the survey too, so methods would be "
            "tested on what they were fitted on; take them out of one side, or give the survey "
            "alone to cross-validate"
        )


def _about_cut_walks(survey: Scans, test: Scans) -> Iterator[str]:
    """Two files may both count walks from 1, so the test's scans must also fit in between."""
    if any(labels is None for s in (survey, test) for labels in (s.walk, s.time_s)):
        return

    def frame(scans: Scans) -> pd.DataFrame:
        place_m = scans.positions[:, :2] @ [1, 1j]
        columns = {"walk": scans.walk, "s": scans.time_s, "at_s": scans.time_s, "m": place_m}
        return pd.DataFrame(columns).astype({"walk": str}).dropna().sort_values("s")

    pairs = pd.merge_asof(frame(test), frame(survey), on="s", by="walk", direction="nearest")
    pairs["gap_s"] = abs(pairs["at_s_x"] - pairs["at_s_y"])
    near = pairs[pairs["gap_s"] <= _NEXT_SCAN_S]
    joins = (near["gap_s"] > 0) & (abs(near["m_x"] - near["m_y"]) <= _FASTEST_M_S * near["gap_s"])
    is_cut = joins.groupby(near["walk"]).all()
    if names := is_cut.index[is_cut].tolist():
        yield (
            f"Walk(s) {list_names(names)} seem to be partly in the survey and partly in the test, "
            "which makes these errors too low. Keep each walk on one side."
        )
