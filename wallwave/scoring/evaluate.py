"""`evaluate`: scoring methods on measured scans."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from wallwave.display.progress import Progress, no_progress
from wallwave.files.paths import FilePath, is_path, site_name
from wallwave.scans.alignment import align, match_aps
from wallwave.scans.reader import read_scans, read_split
from wallwave.scans.unlabelled import read_unlabelled
from wallwave.scoring.folds import folds_by_place, has_several_walks
from wallwave.scoring.methods import given_methods, resolve_methods
from wallwave.scoring.plausibility import doubts, refuse_shared_walks
from wallwave.scoring.result import Result
from wallwave.scoring.score import score
from wallwave.scoring.sites import Site
from wallwave.scoring.survey_plan import PlanSource, find_plan, ground_z_m
from wallwave.simulation.scenario import as_simulation


def evaluate(
    train: Scans | FilePath,
    test: Scans | FilePath | None = None,
    methods: Any = None,
    *,
    folds: int = 5,
    seed: int = 0,
    ap_positions: Mapping[str, Any] | Scenario | FilePath | None = None,
    plan: PlanSource | None = None,
    unlabelled: Scans | FilePath | None = None,
    progress: Progress = no_progress,
    **read_options: Any,
) -> Result:
    """Score methods on measured scans.

    Args:
        train: The survey, as `Scans` or as what `read_scans` takes, such as a folder of walks.
        test: The scans to score on. Without them the survey is cross-validated, and the scans of
            one walk, or else of one position, are held out together.
        methods: Names or estimators, as `run` takes them.
        folds: How many parts the survey is cut into, if it is cross-validated.
        seed: Decides which scans fall in which part.
        ap_positions: For the methods that range to known APs: a scenario that has the APs, or a
            mapping from their names to (x, y) or (x, y, z) in metres.
        plan: For the trackers: a scenario, or a map that `import_plan` reads, in the scans' frame.
            By default, the map or scenario that lies beside the walks; "none" for no plan.
        unlabelled: More scans, which need no positions, for the methods that ask for them.
        progress: Is called with the number of methods that are done, and of all.
        **read_options: Those of `read_scans`.

    Returns:
        A `Result`, with the DataFrames `summary` and `fixes`.

    Example:
        >>> import wallwave as ww
        >>> rss = [[-40, -80], [-50, -70], [-60, -60], [-70, -50], [-80, -40]]
        >>> survey = ww.Scans(rss, [[x, 0] for x in range(5)], ["a", "b"])
        >>> len(ww.evaluate(survey, methods="wknn").fixes)
        5
    """
    given = given_methods(methods)
    progress(0, len(resolve_methods(given)))
    site = measured_site(
        train,
        test,
        folds=folds,
        seed=seed,
        ap_positions=ap_positions,
        plan=plan,
        unlabelled=unlabelled,
        **read_options,
    )
    named = resolve_methods(given, walks=site.tests_walks)
    files = tuple(Path(file) for file in (train, test, plan, unlabelled) if is_path(file))
    return Result(site, score(site, named, progress=progress).runs, inputs=files)


def measured_site(
    train: Scans | FilePath,
    test: Scans | FilePath | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    ap_positions: Mapping[str, Any] | Scenario | FilePath | None = None,
    plan: PlanSource | None = None,
    unlabelled: Scans | FilePath | None = None,
    **read_options: Any,
) -> Site:
    """The site of measured scans. The arguments are those of `evaluate`."""
    survey, held_out = _aligned(train, test, read_options)
    if survey.blind.all():
        raise InputError("the survey is empty: no scan hears any AP; check `not_heard=`")
    if held_out is not None:
        refuse_shared_walks(survey, held_out)
    known_m = None if ap_positions is None else _ap_positions_m(ap_positions, survey)
    notes = [*survey.notes, *(held_out.notes if held_out else ()), *doubts(survey, held_out)]
    fold = folds_by_place(survey, folds, seed) if held_out is None else None
    if fold is not None:
        group = "walk" if has_several_walks(survey) else "position"
        notes.append(
            f"Cross-validated in {fold.max() + 1} folds, each {group}'s scans kept together. "
            "Times are totals; fitted stages are the first fold's."
        )
    more = None if unlabelled is None else read_unlabelled(unlabelled, survey, read_options)
    if more is not None:
        heard = np.isfinite(more).any(axis=0).sum()
        notes.append(f"{len(more):,} unlabelled scans hear {heard:,} of the survey's APs.")
    found, about_plan = find_plan(plan, train, survey)
    remarks = tuple(dict.fromkeys([*notes, *about_plan]))
    site = Site(site_name(train), survey, held_out or survey, known_m, fold, notes=remarks)
    return replace(site, plan=found, unlabelled=more)


def _aligned(
    train: Scans | FilePath, test: Scans | FilePath | None, read_options: dict[str, Any]
) -> tuple[Scans, Scans | None]:
    def read(given: Scans | FilePath) -> Scans:
        return given if isinstance(given, Scans) else read_scans(given, **read_options)

    if not isinstance(train, Scans) and not isinstance(test, Scans):
        return read_split(train, test, **read_options)
    return (read(train), None) if test is None else align(read(train), read(test))


def _ap_positions_m(known: Mapping[str, Any] | Scenario | FilePath, survey: Scans) -> Floats:
    """(APs, 3) in the survey's order: NaN for an AP that is not listed."""
    if not isinstance(known, Mapping):
        sim = as_simulation(known)
        aps_m = sim.ap_positions + np.array([0, 0, ground_z_m(sim, survey)])
        known = dict(zip(sim.ap_names, aps_m, strict=True))
    height_m = np.median(survey.positions[:, 2]) if survey.positions.shape[1] == 3 else 0.0
    listed_m = [(*place, height_m)[:3] for place in known.values()]
    # An AP without a match gets -1, which picks the last row.
    positions_m = np.array([*listed_m, [np.nan] * 3])[match_aps(survey.ap_names, list(known))]
    if np.isnan(positions_m).all():
        raise InputError("no AP with a position is in the survey; their names must match")
    return positions_m
