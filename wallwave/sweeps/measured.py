"""Measured scans in the place of a scenario, so that sweeps treat both alike."""

import hashlib
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from localization.places import reference_points
from simulator.arrays import Ints
from simulator.changes import picked_aps
from simulator.draws import Draws, name_keys
from simulator.errors import InputError
from simulator.propagation.models import PathLoss
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.files.paths import is_path
from wallwave.files.scenarios import files_of
from wallwave.scoring.evaluate import measured_site
from wallwave.scoring.folds import fold_groups, has_several_walks
from wallwave.scoring.intervals import resampling_groups
from wallwave.scoring.open_site import SiteSource, given_options, halves, is_scenario, open_site
from wallwave.scoring.scores import Scores
from wallwave.scoring.sites import Site
from wallwave.sweeps.perturbation import Perturbation


@dataclass(frozen=True, eq=False, repr=False)
class MeasuredSite:
    """A survey and its test, and what is to be done to them."""

    name: str
    description: str
    notes: tuple[str, ...]
    packed: bytes
    """The `Site`, compressed: it travels with every job, and most readings are NaN."""
    digest: str
    ap_names: tuple[str, ...]
    readings: int
    scans_by_place: Ints
    """Of the survey."""
    survey_units: int
    """How many walks it has, or else places."""
    sensitivity_dbm: float
    """The weakest reading."""
    group: Ints
    """Of each test scan, for intervals."""
    resampled: str
    """What the groups are: "places" or "walks"."""
    is_cross_validated: bool
    tests_walks: bool
    perturbation: Perturbation
    inputs: tuple[Path, ...] = ()
    conditions: ClassVar[str] = "measured"

    @classmethod
    def of(cls, site: Site, perturbation: Perturbation) -> Self:
        survey, test, scores = site.survey, site.test, Scores(site, {})
        scans_by_place = np.bincount(reference_points(survey.positions)[1])
        sink = pa.BufferOutputStream()
        with pa.CompressedOutputStream(sink, "zstd") as stream:
            pickle.dump(replace(site, name="", notes=()), stream, protocol=5)
        packed = sink.getvalue().to_pybytes()
        return cls(
            site.name,
            scores.description,
            tuple(scores.remarks),
            packed,
            hashlib.sha256(packed).hexdigest(),
            survey.ap_names,
            survey.rss.size + test.rss.size,
            scans_by_place,
            int(fold_groups(survey).max()) + 1
            if has_several_walks(survey)
            else len(scans_by_place),
            float(min(np.fmin.reduce(scans.rss, None, initial=0) for scans in (survey, test))),
            resampling_groups(test),
            "walks" if has_several_walks(test) else "places",
            site.fold is not None,
            site.tests_walks,
            perturbation,
        )

    @property
    def seed(self) -> int:
        return self.perturbation.seed

    def unpack(self) -> Site:
        """The scans as they were measured."""
        return pickle.load(pa.input_stream(pa.py_buffer(self.packed), compression="zstd"))

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        """Refuse a change that these scans cannot undergo."""
        changed, names = self.perturbation.with_overrides(overrides), self.ap_names
        for key in ("remove_aps", "repower_aps"):
            picked_aps(getattr(changed.changes, key), key, names, name_keys(names), Draws(0))
        if changed.survey.share * self.survey_units < 0.5:
            raise InputError("survey.share: the survey is empty; keep a larger share")
        return replace(self, perturbation=changed)

    def survey_alone(self, folds: int | None) -> Self:
        """The survey in folds, without the test."""
        site = self.unpack()
        fold = measured_site(site.survey, **given_options({"folds": folds, "seed": self.seed})).fold
        return self.of(replace(site, test=site.survey, fold=fold), self.perturbation)


Subject = Scenario | MeasuredSite
"""What a sweep runs on: a scenario, or measured scans."""


def open_subject(
    source: SiteSource, overrides: Mapping[str, Any] | None = None, **options: Any
) -> tuple[Subject, PathLoss | None]:
    """Also a simulation's own path loss. Its trial is not used: a sweep runs its own."""
    seed, overrides = options.pop("seed", None), dict(overrides or {})
    overrides |= {} if seed is None else {"seed": seed}
    files = halves(source)
    if is_scenario(files[0]):
        opened = open_site(source, overrides, **options)
    else:
        opened = open_site(source, seed=Perturbation().with_overrides(overrides).seed, **options)
    if isinstance(opened, Site):
        inputs = tuple(Path(file).absolute() for file in files if is_path(file))
        measured = MeasuredSite.of(opened, Perturbation()).with_overrides(overrides)
        return replace(measured, inputs=inputs), None
    return (opened.scenario, opened.path_loss) if isinstance(opened, Simulation) else (opened, None)


def inputs_of(subject: Subject) -> tuple[Path, ...]:
    return subject.inputs if isinstance(subject, MeasuredSite) else files_of(subject)


def site_notes(subject: Subject) -> tuple[str, ...]:
    """How its files were read, and what is doubtful in them."""
    return subject.notes if isinstance(subject, MeasuredSite) else ()
