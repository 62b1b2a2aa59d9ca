"""`simulate_corpus`: many random sites, written as one data set."""

import multiprocessing
import shutil
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import pyarrow.parquet as pq

from simulator.errors import InputError
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.corpus.recipe import Recipe
from wallwave.corpus.site_files import (
    Row,
    SiteFiles,
    common_columns,
    draw_site,
    give_columns,
    write_site,
)
from wallwave.display.progress import Progress, no_progress
from wallwave.files.output import STAGING_PREFIX, check_free, new_results, protecting
from wallwave.files.paths import FilePath
from wallwave.files.scenarios import files_of
from wallwave.scans.simulate import PHASES, DataSet
from wallwave.simulation.scenario import as_scenario
from wallwave.sweeps.store import Store, fingerprint
from wallwave.sweeps.workers import Job, WorkerDeath, local_pool, run_jobs
from wallwave.tables.export import write_table

MAX_SITES = 100_000
# Ranges that pass the first, quick test must not then fail by chance at the thousandth site.
_FIRST_ATTEMPTS, _ATTEMPTS = 100, 5000
_README = "README-open-the-folder-scans.txt"
"""A Parquet reader that is given the top folder fails on this file first, and prints its name."""
_CONTENTS = """\
scans/      One Parquet data set: pandas.read_parquet("scans"). A folder in it is one site.
scenarios/  The wallwave scenario that reproduces each site.
sites.csv   What was drawn for each site.
"""
_UNFINISHED = "UNFINISHED-run-the-same-command-again.txt"
"""While the sites may still differ in their columns, Parquet readers fail on this file."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """What `simulate_corpus` returns: where the sites were written, and what was drawn.

    Attributes:
        folder: The corpus's own.
        sites: As in `sites.csv`: a row for each site, with what was drawn.
        notes: Remarks, such as that some sites had to be drawn again.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ww.simulate_corpus("distance", folder, sites=1).site(0).test.name
        'test.parquet'
    """

    folder: Path
    sites: pd.DataFrame
    notes: tuple[str, ...] = ()

    @property
    def scans(self) -> Path:
        """The folder that `pandas.read_parquet` and `pyarrow.dataset.dataset` open."""
        return self.folder / "scans"

    def site(self, number: int) -> DataSet:
        """The paths of one site's `survey` and `test`, in the order that `evaluate` takes them.

        Args:
            number: From 0.
        """
        if not 0 <= number < len(self.sites):
            raise InputError(f"there is no site {number}; give 0 to {len(self.sites) - 1}")
        return DataSet(*SiteFiles(self.folder, number).scans)


def simulate_corpus(
    scenario: Scenario | Simulation | FilePath,
    folder: FilePath | None = None,
    *,
    sites: int,
    draw: Mapping[str, Any] | None = None,
    noise_free: bool = False,
    workers: int | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Corpus:
    """Write many random sites as one Parquet data set, each with the scenario that reproduces it.

    Each site has a seed of its own, and so a new building if the scenario generates one. A site
    that cannot be built is drawn again. The files are the same on any number of workers.

    Args:
        scenario: What the sites have in common: a scenario, a path or a bundled name.
        folder: By default a new one in `results/`. An interrupted corpus there is finished, and
            a smaller one extended.
        sites: How many to write.
        draw: Scenario keys that differ between sites. Each has a uniform range such as
            `"20..60"`, or a list of equally likely choices.
        noise_free: Add the mean of each reading, in dBm.
        workers: How many processes; by default one for each core.
        force: Replace what an earlier run wrote to the folder.
        progress: Is called with the number of steps done and the number in all.

    Returns:
        A `Corpus`: `.scans` is the data set, `.sites` says what was drawn, and `.site(n)` has
        the two files of one site.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> draw = {"building.generate.width_m": "30..60", "access_points.count": [6, 12]}
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     corpus = ww.simulate_corpus("school", folder, sites=2, draw=draw, workers=1)
        ...     survey, test = ww.read_split(*corpus.site(1))
        >>> len(corpus.sites), len(test)
        (2, 500)
    """
    if not (1 <= sites <= MAX_SITES and sites % 1 == 0):
        raise InputError(f"`sites=` must be a whole number from 1 to {MAX_SITES:,}, not {sites}")
    if workers is not None and workers < 1:
        raise InputError(f"`workers=` must be at least 1, not {workers}")
    path_loss = getattr(scenario, "path_loss", None)
    given = scenario.scenario if isinstance(scenario, Simulation) else as_scenario(scenario)
    recipe = Recipe.of(given, draw or {}, path_loss)
    draw_site(recipe, 0, _FIRST_ATTEMPTS, _scan_a_little)  # Refuse before anything is replaced.
    digest = fingerprint([], path_loss, recipe.scenario.to_yaml(), recipe.keys, noise_free)
    summary = {"name": f"{given.name} corpus", "complete": False, "fingerprint": digest}
    with protecting(files_of(given)):
        out = _open(None if folder is None else Path(folder), summary, sites, force)
        files = [SiteFiles(out.absolute(), site) for site in range(int(sites))]
        waiting = [each for each in files if not each.is_whole]
        jobs: list[Job] = [
            partial(draw_site, recipe, each.site, _ATTEMPTS, partial(write_site, each, noise_free))
            for each in waiting
        ]
        marker = out / "scans" / _UNFINISHED
        marker.parent.mkdir(exist_ok=True)
        marker.write_text("This corpus is not finished.\n", encoding="utf-8")
        _run(jobs, workers, progress, len(files))
        paths = [path for each in files for path in each.scans]
        columns = common_columns(paths)
        narrow = [path for path in paths if pq.read_schema(path).names != columns.names]
        _run([partial(give_columns, p, columns) for p in narrow], workers, progress, len(narrow))
        marker.unlink()
        table = pd.DataFrame(each.row() for each in files)
        notes = _notes(recipe, given, table, reused=len(files) - len(waiting))
        table = table.drop(columns="refusal")
        table["scenario"] = [each.scenario.relative_to(each.folder).as_posix() for each in files]
        summary |= {"complete": True, "sites": len(files), "seed": given.seed}
        with new_results("", out, summary, update=True, checksums=True) as (draft, _):
            write_table(table, draft / "sites.csv")
            (draft / _README).write_text(_CONTENTS, encoding="utf-8")
    return Corpus(out, table, notes)


def _open(folder: Path | None, summary: dict[str, Any], sites: int, force: bool) -> Path:
    """The folder to write to, holding no site of another corpus."""
    folder = Store.open(summary["name"], folder, summary["fingerprint"], sites, force).folder
    for parent in ("scenarios", "scans/*"):
        for draft in list(folder.glob(f"{parent}/{STAGING_PREFIX}*")):  # Left by a killed worker.
            shutil.rmtree(draft)
    patterns = ("scenarios/site-[0-9]*.yaml", "scans/site-[0-9]*/*.parquet")
    earlier = [path for pattern in patterns for path in folder.glob(pattern)]
    if force:
        for path in earlier:
            check_free(path, force=True)  # One of these may be the scenario that was given.
        for path in earlier:
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()
        with new_results("", folder, summary, force=True):
            pass
    elif any(p.parent.name >= f"site-{sites:05}" for p in earlier if p.suffix == ".parquet"):
        cure = "ask for more, choose another name, or replace it with `force=True`"
        raise InputError(f"{folder} holds more sites than {sites:,}; {cure}")
    return folder


def _scan_a_little(sim: Simulation, row: Row) -> None:
    for phase in PHASES:
        next(sim.stream(phase))


def _run(jobs: list[Job], workers: int | None, progress: Progress, total: int) -> None:
    """Run the last of `total` jobs."""
    count = min(workers or joblib.cpu_count(), len(jobs))
    apart = count > 1 and not multiprocessing.current_process().daemon
    with local_pool(count) if apart else nullcontext() as pool:
        outcomes = run_jobs(pool, dict(enumerate(jobs)))
        for done, (_, outcome) in enumerate(outcomes, total - len(jobs) + 1):
            if isinstance(outcome, WorkerDeath):
                cure = "finished sites are kept, so run it again, perhaps with fewer `workers=`"
                raise InputError(f"a site was not written: {outcome.reason}; {cure}")
            progress(done, total)


def _notes(recipe: Recipe, given: Scenario, table: pd.DataFrame, reused: int) -> tuple[str, ...]:
    notes = [f"{reused:,} finished site(s) were found and reused."] if reused else []
    if len(refusals := table.refusal[table.redraws > 0]):
        notes.append(
            f"{len(refusals):,} of {len(table):,} sites were drawn again, so some values are "
            f"rarer than asked for. One reason: {refusals.iloc[0]}"
        )
    if recipe.scenario.building != given.building:
        notes.append("Generated buildings replace the scenario's floor plan and its APs' places.")
    elif recipe.has_one_plan:
        notes.append(
            "The scenario fixes the floor plan, so the sites differ only in their signals. For new "
            "walls, add `draw={'building.generate.width_m': '30..60'}`."
        )
    return tuple(notes)
