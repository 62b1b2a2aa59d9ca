"""`sweep`: error against one or two keys."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from wallwave.scoring.methods import with_methods
from wallwave.scoring.open_site import SiteSource
from wallwave.sweeps.execution import Execution
from wallwave.sweeps.measured import MeasuredSite, open_subject
from wallwave.sweeps.results import SweepResult
from wallwave.sweeps.study import own_study, plan_study
from wallwave.sweeps.tuning import choose, on_survey_folds


def sweep(
    scenario: SiteSource,
    vary: Mapping[str, Any] | None = None,
    methods: Any = None,
    **options: Any,
) -> SweepResult:
    """Score methods at every level of one or two keys, over independent trials.

    Args:
        scenario: A scenario, its file or bundled name, or a `Simulation`. Or measured scans: a
            file with both halves, a survey to cross-validate, a (train, test) pair of files or
            `Scans`, or "TRAIN,TEST". They take only the keys that need no building.
        vary: Maps a scenario key or a method's parameter (`"wknn.k"`) to its levels: a list of
            values, or a range such as "0..8 step 2". By default it is the scenario's `sweep`.
        methods: As in `run`.
        **options: Any of the following and, for measured scans, those of `evaluate`.

    Keyword Args:
        trials: Independent repeats, each with new shadowing, noise, test points and generated
            building. By default the scenario's, or 20. On measured scans a trial draws the
            changes anew, and the default is 5.
        overrides: Changes that hold at every level, by dotted key.
        seed: In place of the scenario's; for measured scans, 0 by default.
        optimum: As in `run`; true by default.
        diagnostics: Add what the fitted stages say of themselves to the table.
        workers: Processes; by default one per core, if that saves time. The numbers do not depend
            on it. 1 is this process, where a debugger can follow a method, unless `isolate`
            is set.
        isolate: Run your own methods in another process even with `workers=1`, to survive
            their crashes.
        scheduler: The address of a Dask scheduler, to run there.
        out: A folder for the report and for trials as they end, from which a rerun resumes. True
            picks one in `results`.
        force: Start anew, and replace the results that are in `out`.
        formats: Of the figures, besides PNG: "pdf" or "svg".
        progress: Called with the trials done and wanted.

    Returns:
        A `SweepResult`, with the DataFrames `table`, `summary` and `differences`. On measured
        scans, `tuned` has the parameters that folds of the survey choose.

    Example:
        >>> import wallwave as ww
        >>> vary = {"receiver.noise_db": "0..8 step 4"}
        >>> result = ww.sweep("distance", vary, "wknn", trials=2, optimum=False)
        >>> result.summary["mean_m"].is_monotonic_increasing
        True
    """
    settings, reading = Execution.among(options)
    site, path_loss = open_subject(scenario, **reading)
    study = plan_study(site, vary, methods) if vary else own_study(site, methods)
    if isinstance(site, MeasuredSite):
        studies = [study, *on_survey_folds(site, study, reading.get("folds"))]
        results, store = settings.run("sweep", site, studies)
        choices = choose(results[0], results[-1], study.parameters)
        return replace(results[0], choices=choices).stored_in(store, settings.formats)
    if site.sweep and settings.trials is None:
        settings = replace(settings, trials=site.sweep.trials)
    (result,), store = settings.run("sweep", site, [study], path_loss)
    block = {"vary": study.levels_by_key, "trials": result.trials}
    recorded = with_methods(site, study.cells[0].methods).with_overrides({"sweep": block})
    return replace(result, scenario=recorded).stored_in(store, settings.formats)
