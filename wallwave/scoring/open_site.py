"""From the ways that users name a site to a scenario, or to measured scans."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from simulator.errors import InputError, suggest
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.files.paths import FilePath, is_path
from wallwave.files.scenarios import bundled_names, is_scenario_path
from wallwave.scans.reader import read_scans
from wallwave.scoring.evaluate import measured_site
from wallwave.scoring.sites import Site
from wallwave.simulation.scenario import as_scenario, as_simulation

SiteSource: TypeAlias = (
    Scenario | Simulation | Scans | FilePath | tuple[Scans | FilePath, Scans | FilePath | None]
)
"""A scenario; a survey, with its test or to be cross-validated; a pair; or "TRAIN,TEST"."""


def open_site(
    source: SiteSource, overrides: Mapping[str, Any] | None = None, **options: Any
) -> Scenario | Simulation | Site:
    """A scenario with its `overrides`, or scans read with the `options` of `evaluate`."""
    options = given_options(options)
    first, test = halves(source)
    if not is_scenario(first):
        if overrides:
            raise InputError("`overrides=` changes a scenario, not measured scans")
        return measured_site(first, test, **options)
    if test is not None:
        raise InputError("a scenario makes its own test scans; give it alone")
    if options:
        raise InputError(f"`{next(iter(options))}=` is for a file of scans, not a scenario")
    if isinstance(first, Simulation):
        return as_simulation(first, overrides)
    return as_scenario(first, overrides)


def halves(source: SiteSource) -> tuple[Any, Any]:
    """The scenario or the survey, and the test if one is given apart."""
    if isinstance(source, tuple | list):
        parts: list[Any] = list(source)
    elif is_path(source) and not Path(source).expanduser().exists():
        parts = _split_at_comma(str(source))
    else:
        parts = [source]
    if len(parts) not in (1, 2) or any(isinstance(part, str) and not part for part in parts):
        shown = f"'{source}'" if is_path(source) else f"{len(parts)} parts"
        raise InputError(f"a site is a scenario, a survey, or TRAIN,TEST; not {shown}")
    first, test = (*parts, None)[:2]
    return first, test


def _split_at_comma(text: str) -> list[str]:
    """File names may hold commas too, so a split into two that exist comes first."""
    for at in (at for at, mark in enumerate(text[:-1]) if mark == "," and at):
        # A shell expands only the ~ that starts a word.
        paths = [Path(name).expanduser() for name in (text[:at], text[at + 1 :].strip())]
        if all(path.exists() for path in paths):
            return list(map(str, paths))
    return text.split(",")


def is_scenario(source: object) -> bool:
    """A bare name that is no file or folder is taken for a bundled scenario's."""
    if not is_path(source):
        return isinstance(source, Scenario | Simulation)
    path = Path(source).expanduser()
    if str(source) in bundled_names() and not path.is_file():
        return True
    return is_scenario_path(path) or not (path.suffix or path.exists())


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `evaluate` that are set. A keyword that it does not have is refused."""
    known = [
        *inspect.signature(measured_site).parameters,
        *inspect.signature(read_scans).parameters,
    ]
    for key in options.keys() - known:
        raise TypeError(f"unexpected keyword argument '{key}'; {suggest(key, known)}")
    return {
        key: value for key, value in options.items() if value is not None and value is not False
    }
