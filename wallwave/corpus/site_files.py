"""The files of one site, and giving all sites the same columns."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from simulator.errors import InputError
from simulator.simulation import Simulation
from wallwave.corpus.recipe import Recipe
from wallwave.files.output import new_file
from wallwave.scans.simulate import PHASES
from wallwave.scans.writer import write_scans
from wallwave.sweeps.levels import show_level
from wallwave.tables.formats import CORPUS_SITE

Row = dict[str, Any]

_ATTEMPTS_OF_SEEDS = 20
"""If only the seed is drawn, so many failures are the scenario's own fault."""
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class SiteFiles:
    folder: Path
    site: int

    @property
    def scenario(self) -> Path:
        return self.folder / "scenarios" / f"site-{self.site:05}.yaml"

    @property
    def scans(self) -> list[Path]:
        """The survey and the test."""
        return [self.folder / "scans" / self.scenario.stem / f"{p}.parquet" for p in PHASES]

    @property
    def is_whole(self) -> bool:
        return all(path.is_file() for path in (self.scenario, *self.scans))

    def row(self) -> Row:
        return dict(json.loads(pq.read_schema(self.scans[0]).metadata[CORPUS_SITE]))


def draw_site(
    recipe: Recipe, site: int, attempts: int, use: Callable[[Simulation, Row], object]
) -> None:
    """Draw a site until it can be built and scanned. `use` gets it and its row of `sites.csv`."""
    problem = ""
    for attempt in range(attempts):
        drawn = recipe.draw(site, attempt)
        row = {key: v if type(v) in (int, float) else show_level(v) for key, v in drawn.items()}
        try:
            sim = Simulation(recipe.scenario.with_overrides(drawn), path_loss=recipe.path_loss)
            row["ap_count"] = len(sim.ap_names)
            row |= {f"{phase}_scans": sim.scan_count(phase) for phase in PHASES}
            use(sim, {"site": site} | row | {"redraws": attempt, "refusal": problem})
            return
        except InputError as error:
            if not recipe.keys and attempt >= _ATTEMPTS_OF_SEEDS:
                raise
            problem = str(error)
    cure = "change the ranges of `draw=`"
    raise InputError(f"none of {attempts:,} drawn sites can be built; {cure}. The last: {problem}")


def write_site(files: SiteFiles, noise_free: bool, sim: Simulation, row: Row) -> None:
    """Stream a site's scans to its files. Its scenario comes last, and marks it as finished."""
    files.scenario.unlink(missing_ok=True)
    for phase, path in zip(PHASES, files.scans, strict=True):
        with new_file(path, force=True) as draft:
            write_scans(sim.stream(phase, noise_free=noise_free), plain := draft.with_stem("plain"))
            labels = [("site", pa.int64()), ("phase", pa.string())]
            schema = pa.schema([*labels, *pq.read_schema(plain)], {CORPUS_SITE: json.dumps(row)})
            _copy(plain, draft, schema, site=files.site, phase=phase)
    with new_file(files.scenario, force=True) as draft:
        draft.write_text(sim.scenario.to_yaml(), encoding="utf-8")


def common_columns(paths: Iterable[Path]) -> pa.Schema:
    """Every column of any file. A new one goes behind its neighbour, so AP11 follows AP10."""
    names: list[str] = []
    types: dict[str, pa.DataType] = {}
    for schema in map(pq.read_schema, paths):
        for before, column in zip([None, *schema.names], schema, strict=False):
            if column.name not in types:
                names.insert(0 if before is None else names.index(before) + 1, column.name)
                types[column.name] = column.type
    return pa.schema([(name, types[name]) for name in names])


def give_columns(path: Path, columns: pa.Schema) -> None:
    """Rewrite a file with these columns. Readers would drop those that the first file lacks."""
    with new_file(path, force=True) as draft:
        _copy(path, draft, columns.with_metadata(pq.read_schema(path).metadata))


def _copy(source: Path, target: Path, schema: pa.Schema, **constants: Any) -> None:
    """A column that the source lacks is filled with its constant, or else with nulls."""
    with pq.ParquetFile(source) as file, pq.ParquetWriter(target, schema) as writer:
        for batch in file.iter_batches(_BATCH_CELLS // len(schema) + 1, use_threads=False):
            found = dict(zip(batch.schema.names, batch.columns, strict=True))
            for column in (column for column in schema if column.name not in found):
                value = pa.scalar(constants.get(column.name), column.type)
                found[column.name] = pa.repeat(value, len(batch))
            writer.write_table(pa.table(found, schema))
