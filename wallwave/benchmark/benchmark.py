"""`benchmark`: scoring methods on several sites."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.benchmark.scores import BenchmarkScores
from wallwave.benchmark.tables import error_table
from wallwave.display.progress import counted
from wallwave.files.output import protecting
from wallwave.files.paths import is_path, site_name
from wallwave.scoring.methods import OPTIMUM, NamedMethod, given_methods, resolve_methods
from wallwave.scoring.open_site import SiteSource, given_options, halves, is_scenario
from wallwave.scoring.reference import REFERENCE
from wallwave.sweeps.execution import Batch, Execution
from wallwave.sweeps.measured import MeasuredSite, inputs_of, open_subject
from wallwave.sweeps.results import Resumable
from wallwave.sweeps.study import plan_cell
from wallwave.sweeps.sweep_scores import SweepScores

_NAMED = re.compile(r"(?P<name>[^=/\\,]+)=(?P<site>.+)")
_FOR_SCENARIOS_TOO = ("overrides", "seed")


@dataclass(frozen=True, eq=False, repr=False)
class BenchmarkResult(BenchmarkScores, Resumable):
    """What `benchmark` returns. The reference, 1-NN, competes like any other method.

    Start with the DataFrames `ranking`, `summary`, `differences` and `comparisons`. `save` writes
    them with the report.

    Attributes:
        sites: The scores of each site by name, as those of a sweep with one level.

    Example:
        >>> import wallwave as ww
        >>> result = ww.benchmark(["two-rooms", "distance"], "wknn", trials=2)
        >>> result.summary.groupby("site").size().to_dict()
        {'distance': 2, 'two-rooms': 2}
    """

    @property
    def _name(self) -> str:
        return "benchmark"

    def _write_report(self, folder: Path, formats: Sequence[str]) -> None:
        from wallwave.benchmark.report import write_benchmark_report

        write_benchmark_report(self, folder, formats)

    def _repr_html_(self) -> str:
        return error_table(self).to_html()


def benchmark(
    sites: SiteSource | Iterable[SiteSource] | Mapping[str, SiteSource],
    methods: Any = None,
    **options: Any,
) -> BenchmarkResult:
    """Score methods on several sites, beside the reference 1-NN, with intervals and paired tests.

    Args:
        sites: A list of sites, or a dict that names them. A site is a scenario, a file with both
            halves, a survey to cross-validate, a (train, test) pair of files or `Scans`, or
            "TRAIN,TEST". Its name is its file's stem, unless it is written "NAME=SITE".
        methods: As in `run`; by default `wknn`, `fcm-rdfl`, `kpca-apc-ml` and `auto`, and also
            `auto-track` and `auto-smooth` if every site's test is of walks.
        **options: As in `sweep`. `trials` (20) is for the scenarios, since measured scans are
            scored once. The options of `evaluate` apply to every measured site.

    Returns:
        A `BenchmarkResult`. Its DataFrame `summary` has a row per site and method, `ranking` a row
        per method, `differences` the paired tests on each site, and `comparisons` those over all
        sites. Errors are in metres.

    Example:
        >>> import wallwave as ww
        >>> result = ww.benchmark(["two-rooms"], ["wknn", "knn"], trials=2)
        >>> result.summary["method"].tolist()
        ['1-NN', 'wknn', 'knn']
    """
    settings, reading = Execution.among(options | {"optimum": False})
    named = given_methods(methods)
    for label in {REFERENCE, OPTIMUM} & {method.label for method in named}:
        raise InputError(f"'{label}' is a reference, not a method; a benchmark adds {REFERENCE}")
    batches = _plan(_by_name(sites), named, reading)
    subjects = [batch.cells[0].scenario for batch in batches.values()]
    inputs = tuple(file for subject in subjects for file in inputs_of(subject))
    with protecting(inputs):
        scores, store = settings.score("benchmark", list(batches.values()), list(batches))
    by_site = {
        name: SweepScores(subject, (), ((),), by_trial)
        for name, subject, by_trial in zip(batches, subjects, scores, strict=True)
    }
    return BenchmarkResult(by_site, inputs=inputs).stored_in(store, settings.formats)


def _plan(
    sites: Mapping[str, SiteSource], methods: Sequence[NamedMethod], options: dict[str, Any]
) -> dict[str, Batch]:
    """Open every site before any is scored, and report all that cannot be opened."""
    shared = {key: options.pop(key) for key in _FOR_SCENARIOS_TOO if key in options}
    measured = [name for name, site in sites.items() if not is_scenario(halves(site)[0])]
    for key in given_options(options).keys() & {"positions_file", "ap_positions", "plan"}:
        if len(measured) > 1:
            raise InputError(f"`{key}=` belongs to one site, and {len(measured)} are measured")
    opened, problems = {}, []
    for name, source in counted("Opening sites", sites.items()):
        try:
            own = options if name in measured or not measured else {}
            subject, path_loss = open_subject(source, **shared, **own)
            opened[name] = plan_cell(subject, {}, (), {}), path_loss
        except (InputError, OSError) as error:
            problems.append(f"site {name}: {error}")
    if problems:
        raise InputError("\n".join(problems))
    subjects = [cell.scenario for cell, _ in opened.values()]
    walks = all(s.tests_walks if isinstance(s, MeasuredSite) else s.test.walks for s in subjects)
    named = NamedMethod(REFERENCE, None, REFERENCE), *resolve_methods(methods, walks=walks)
    return {
        name: Batch([replace(cell, methods=named)], path_loss, radius=False)
        for name, (cell, path_loss) in opened.items()
    }


def _by_name(sites: Any) -> dict[str, SiteSource]:
    """Files with one stem are told apart by their folders, or else by a number."""
    is_split = isinstance(sites, tuple) and len(sites) == 2 and isinstance(sites[0], Scans)
    if isinstance(sites, Mapping):
        listed = [(str(name), site) for name, site in sites.items()]
    elif is_path(sites) or is_scenario(sites) or is_split or not isinstance(sites, Iterable):
        listed = [_with_name(sites)]
    else:
        listed = [_with_name(site) for site in sites]
    if not listed:
        raise InputError("give at least one site: a scenario, or measured scans")
    counts, named = Counter(name for name, _ in listed), dict[str, SiteSource]()
    for name, site in listed:
        if counts[name] > 1 and is_path(file := halves(site)[0]) and Path(file).parent.name:
            name = f"{Path(file).parent.name}/{name}"
        named[f"{name} #{len(named) + 1}" if name in named else name] = site
    return named


def _with_name(site: Any) -> tuple[str, SiteSource]:
    match = _NAMED.fullmatch(site) if isinstance(site, str) else None
    if match and not Path(halves(site)[0]).exists():
        return match["name"], match["site"]
    first = halves(site)[0]
    if is_scenario(first) and not is_path(first):
        return getattr(first, "scenario", first).name, site
    return site_name(first), site
