"""`claims`: measuring every arm, on the replicas and on real surveys."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from localization.methods.partitioned import PartitionedLocalizer
from localization.places import reference_points
from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.claims.exhibits import EXHIBITS
from wallwave.claims.findings import Finding, Findings
from wallwave.claims.papers import AS_PUBLISHED, BASELINES, CLAIMS, CONDITIONS, DEFAULT_CONSTANTS
from wallwave.claims.rules import DEFAULT_TRIALS, Arm, Check, Claim, Condition
from wallwave.claims.trials import Trial, method_of, run_arms
from wallwave.display.progress import Progress, no_progress
from wallwave.display.reportable import Reportable
from wallwave.scoring.evaluate import evaluate
from wallwave.scoring.metrics import WITHIN_M
from wallwave.scoring.result import Result
from wallwave.simulation.scenario import load_scenario

_MOST_TRIALS = 100_000
_OF_STAGES = ("groups", "kept", "picks")
"""The kinds of exhibit that need diagnostics."""
_COUNTS_OF_ONE_SITE = ("mean_aps_per_subarea", "clusters")


@dataclass(frozen=True, eq=False, repr=False)
class ClaimsResult(Findings, Reportable):
    """What `claims` found. `save` writes it as a report, with the papers' results redrawn.

    Attributes:
        verdicts: By claim: "holds", "holds when ...", "no difference found" or "contradicted".
        table: A row for each check, condition and site. `arm` and `against` name the two methods,
            and `arm_mean` and `against_mean` give their `metric`. `estimate` is the change in
            percent, or the metric itself if there is no second method. `low` and `high` bound its
            95 % interval over the `units`, which are trials or test positions. `outcome` is
            "holds", "contradicted" or "unclear", `paper` is what the paper reports, and `trouble`
            is any warning or failure.
        sites: The replicas, with the `overrides` applied.
        trials: How many trials were run on each.

    Example:
        >>> import wallwave as ww
        >>> result = ww.claims("A2", trials=2, workers=1)
        >>> result.table[["condition", "paper", "units"]].head(1)
              condition paper  units
        0  as published  94 %      2
    """

    @property
    def _name(self) -> str:
        return "claims"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.claims.report import write_claims_report

        write_claims_report(self, folder, formats)


def claims(
    names: str | Iterable[str] = (),
    surveys: Mapping[str, tuple[Scans, Scans | None]] | None = None,
    *,
    trials: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> ClaimsResult:
    """Rerun the two papers' claims on replicas of their sites, and give a verdict on each.

    Paper A is the one behind `fcm-rdfl`, and paper B the one behind `kpca-apc-ml`.

    Args:
        names: Claims from "A1" to "A4" and "B1" to "B6", or "A" or "B" for a whole paper.
            Default: all ten.
        surveys: Real training and test scans by name, as `read_split` gives them. One without test
            scans is cross-validated. The checks that apply are run on each, but do not enter the
            verdicts. Default: None.
        trials: Independent repeats of each replica. Fewer than 5 decide nothing. Default: 100.
        overrides: Scenario keys that change both replicas, such as ``{"receiver.noise_db": 6}``.
            Default: None.
        workers: How many processes to use. It does not change the result. Default: one a core.
        progress: Is called with the number of trials done, and their total.

    Returns:
        A result whose `verdicts` give each claim's answer, and whose `table` has every check. Its
        `save` writes the report, with the papers' figures and tables redrawn.

    Example:
        >>> import wallwave as ww
        >>> ww.claims("A2", trials=2, workers=1).verdicts
        {'A2': 'no difference found in only 2 trials'}
    """
    chosen = _choose([names] if isinstance(names, str) else list(names))
    count = DEFAULT_TRIALS if trials is None else trials
    if not 2 <= count <= _MOST_TRIALS:
        raise InputError(f"an interval needs from 2 to {_MOST_TRIALS:,} trials, not {count:,}")
    if workers is not None and workers < 1:
        raise InputError(f"`workers=` must be at least 1, not {workers}")
    sites = {claim.site: load_scenario(claim.site, overrides) for claim in chosen}
    site_of = {claim.name: sites[claim.site] for claim in chosen}
    checks = {check: site_of[claim.name] for claim in chosen for check in claim.checks}
    exhibits = [exhibit for exhibit in EXHIBITS if exhibit.claim in site_of]

    pairs = {(a, c): site for check, site in checks.items() for a in check.arms for c in CONDITIONS}
    pairs |= {(arm, AS_PUBLISHED): site_of[e.claim] for e in exhibits for arm in e.arms}
    pairs |= {(BASELINES[name].arm, AS_PUBLISHED): site for name, site in sites.items()}
    diagnosed = {check.arm for check in checks if not check.against}
    diagnosed |= {arm for e in exhibits if e.kind in _OF_STAGES for arm in e.arms}
    found = run_arms(pairs, diagnosed, count, workers, progress)

    findings = [_on_replica(check, c, found) for check in checks for c in CONDITIONS]
    for name, split in (surveys or {}).items():
        for condition in (AS_PUBLISHED, DEFAULT_CONSTANTS):
            findings += _on_survey(chosen, name, split, condition)
    baselines = {name: _on_replica(BASELINES[name], AS_PUBLISHED, found) for name in sites}
    as_published = {arm: runs for (arm, c), runs in found.items() if c == AS_PUBLISHED}
    changed = dict(overrides or {})
    return ClaimsResult(chosen, sites, findings, count, changed, baselines, exhibits, as_published)


def _choose(names: Sequence[str]) -> list[Claim]:
    known = [claim.name for claim in CLAIMS]
    wanted = {name.upper() for name in names} or {*known}
    if unknown := wanted - {*known, "A", "B"}:
        raise InputError(f"there is no claim '{min(unknown)}'; choose from {', '.join(known)}")
    return [claim for claim in CLAIMS if {claim.name, claim.name[0]} & wanted]


def _on_replica(
    check: Check, condition: Condition, found: Mapping[tuple[Arm, Condition], Sequence[Trial]]
) -> Finding:
    by_arm = [found[arm, condition] for arm in check.arms]
    samples = [np.array([t.figures.get(check.metric) for t in trials], float) for trials in by_arm]
    troubles = [trial.trouble for trials in by_arm for trial in trials]
    return Finding(check, condition, "", samples, _summarise(troubles))


def _on_survey(
    chosen: Sequence[Claim], name: str, split: tuple[Scans, Scans | None], condition: Condition
) -> Iterator[Finding]:
    checks = [check for claim in chosen for check in claim.checks if _applies(check, split[1])]
    methods = {arm: method_of(arm, condition.printed) for check in checks for arm in check.arms}
    if not methods:
        return
    result = evaluate(*split, methods=list(dict.fromkeys(methods.values())))
    # The scans at a position share its shadowing, so their mean is one independent sample.
    place = reference_points(result.test.positions)[1]
    for check in checks:
        labels = [methods[arm].label for arm in check.arms]
        by_scan = [_by_scan(result, label, check.metric) for label in labels]
        samples = [np.bincount(place, values) / np.bincount(place) for values in by_scan]
        runs = [result.runs[label] for label in labels]
        troubles = [run.error or "; ".join(run.cautions) for run in runs]
        yield Finding(check, condition, name, samples, _summarise(troubles))


def _summarise(troubles: Sequence[str]) -> str:
    """From what went wrong in each fit, which is mostly nothing."""
    found = [trouble for trouble in troubles if trouble]
    return (
        f"{len(found)} of {len(troubles)} fits warned or failed, as in: {found[0]}" if found else ""
    )


def _applies(check: Check, test: Scans | None) -> bool:
    """A real survey cannot be taken again, and cross-validation leaves no one set of subareas."""
    if check.metric == "subarea_hit_rate":
        return test is not None
    return check.metric not in _COUNTS_OF_ONE_SITE and not any(a.overrides for a in check.arms)


def _by_scan(result: Result, label: str, metric: str) -> Floats:
    run, test = result.runs[label], result.test
    if run.fixes_m is None:
        return np.full(len(test), np.nan)
    if metric == "subarea_hit_rate":
        assert isinstance(run.model, PartitionedLocalizer)
        nearest_rp = KDTree(run.model.rp_positions_).query(test.positions)[1]
        return run.model.candidates(test.rss)[np.arange(len(test)), nearest_rp].astype(float)
    errors_m = result.errors_m(label)
    shares = {f"within_{reach_m}m": (errors_m <= reach_m).astype(float) for reach_m in WITHIN_M}
    return (shares | {"mean_m": errors_m})[metric]
