"""Writing a scenario's scans as a labelled data set."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from simulator.errors import InputError, suggest
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from simulator.simulation import Phase, Simulation
from wallwave.display.progress import Progress, no_progress
from wallwave.files.output import new_results, protecting
from wallwave.files.paths import FilePath
from wallwave.files.scenarios import files_of
from wallwave.scans.writer import write_scans
from wallwave.simulation.scenario import as_simulation

_FORMATS = ("csv", "csv.gz", "parquet", "uji")
PHASES: tuple[Phase, ...] = ("survey", "test")


class DataSet(NamedTuple):
    """The files, in the order that `evaluate` takes them."""

    survey: Path
    test: Path


def simulate(
    scenario: Scenario | Simulation | FilePath,
    folder: FilePath | None = None,
    *,
    format: str = "csv",
    noise_free: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
) -> DataSet:
    """Stream the survey and the test to files in a new folder, in memory that does not grow.

    `simulate_corpus` writes many random sites in place of one.

    Args:
        scenario: A scenario, a simulation, a path or a bundled name.
        folder: By default a new one in `results/`.
        format: "csv", "csv.gz", "parquet", or "uji" for the CSV layout of UJIIndoorLoc.
        noise_free: Add the mean of each reading, in dBm.
        force: Replace what an earlier run wrote to the folder.
        progress: Is called with the number of scans written and the number in all.

    Returns:
        The paths of the survey and of the test.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     [path.name for path in ww.simulate("two-rooms", folder)]
        ['survey.csv', 'test.csv']
    """
    if format not in _FORMATS:
        raise InputError(f"unknown format '{format}'; {suggest(format, _FORMATS)}")
    sim = as_simulation(scenario)
    streams = {phase: sim.stream(phase, noise_free=noise_free) for phase in PHASES}
    counts = {phase: sim.scan_count(phase) for phase in PHASES}
    done = 0

    def counted(chunks: Iterator[Scans]) -> Iterator[Scans]:
        nonlocal done
        for chunk in chunks:
            yield chunk
            done += len(chunk)
            progress(done, sum(counts.values()))

    layout, suffix = ("uji", "csv") if format == "uji" else ("wallwave", format)
    summary = {"name": sim.scenario.name, "seed": sim.scenario.seed, "trial": sim.trial}
    summary |= {
        "conditions": sim.scenario.conditions,
        "scans": counts,
        "access_points": dict(zip(sim.ap_names, sim.ap_positions, strict=True)),
    }
    results = new_results(f"{sim.scenario.name} data", folder, summary, force=force)
    with protecting(files_of(sim)), results as (draft, final):
        (draft / "scenario.yaml").write_text(sim.scenario.to_yaml(), encoding="utf-8")
        for phase, chunks in streams.items():
            write_scans(counted(chunks), draft / f"{phase}.{suffix}", layout=layout)
    return DataSet(*(final / f"{phase}.{suffix}" for phase in PHASES))
