"""`run`: scoring methods once on a scenario."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simulator.cautions import model_cautions
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.display.progress import Progress, no_progress
from wallwave.files.paths import FilePath
from wallwave.files.scenarios import files_of
from wallwave.scoring.methods import resolve_methods, with_methods
from wallwave.scoring.result import Result
from wallwave.scoring.score import score
from wallwave.scoring.sites import Site, heard_survey
from wallwave.simulation.scenario import as_simulation


def run(
    scenario: Scenario | Simulation | FilePath,
    methods: Any = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    optimum: bool = True,
    progress: Progress = no_progress,
) -> Result:
    """Simulate a scenario, fit each method on its survey and score it on its test.

    Args:
        scenario: A `Scenario`, its file or bundled name, or a `Simulation`.
        methods: One or a list of: names such as "wknn" or "knn(k=1)", which `help(ww.localizer)`
            lists, and objects with `fit` and `predict`. A dict gives them labels. By default the
            scenario's, or else `wknn`, `fcm-rdfl`, `kpca-apc-ml` and `auto`.
        overrides: Changes to the scenario by dotted key, such as `{"receiver.noise_db": 4}`.
        optimum: Also score the Bayes estimator that knows the true radio map, as a reference.
        progress: Is called with the number of methods that are done, and of all.

    Returns:
        A `Result`, with the DataFrames `summary` and `fixes`.

    Example:
        >>> import wallwave as ww
        >>> result = ww.run("two-rooms", ["wknn", "knn(k=1)"], optimum=False)
        >>> (result.summary["mean_m"] < 5).to_dict()
        {'wknn': True, 'knn(k=1)': True}
    """
    sim = as_simulation(scenario, overrides).possible_world()
    named = resolve_methods(methods, sim.scenario)
    progress(0, len(named))
    sim.check_size("test")
    site = Site.simulated(sim, heard_survey(sim), sim.test())
    site = replace(site, notes=tuple(model_cautions(sim)))
    scores = score(site, named, optimum=optimum, progress=progress)
    recorded = with_methods(sim.scenario, named)
    return Result(site, scores.runs, scores.optimum, recorded, inputs=files_of(scenario))
