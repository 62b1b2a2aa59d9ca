"""Finished trials on disk, so that an interrupted sweep resumes and a changed one does not."""

import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

import localization
import simulator
from wallwave import experiments
from wallwave.experiments.methods import Contender
from wallwave.experiments.sweeps.study import Cell
from wallwave.experiments.sweeps.trial import Scores
from wallwave.output import (
    RESULTS_FOLDER,
    check_free,
    new_file,
    new_results,
    read_json,
    read_manifest,
    stamped,
    to_json,
)

_OUR_CODE = [Path(package.__path__[0]) for package in (simulator, localization, experiments)]


@dataclass(frozen=True)
class Store:
    """A results folder. Trials are kept under the fingerprint of all that decides their numbers."""

    folder: Path
    fingerprint: str

    @classmethod
    def open(
        cls, name: str, folder: Path | None, fingerprint: str, trials: int, force: bool
    ) -> "Store":
        """Resume `folder`, or without one this very sweep if unfinished; else start anew."""
        unfinished = {"name": name, "complete": False, "fingerprint": fingerprint}
        if folder is None:
            for candidate in sorted(RESULTS_FOLDER.glob("*")):
                if unfinished.items() <= read_manifest(candidate).items():
                    return cls(candidate, fingerprint)
        elif earlier := read_manifest(folder):
            # Earlier results stay whole until the new ones are ready to replace them.
            extends = (
                earlier.get("fingerprint") == fingerprint and earlier.get("trials", 0) <= trials
            )
            check_free(folder, force=force or extends, folder=True)
            return cls(folder, fingerprint)
        with new_results(name, folder, unfinished, force=force) as (_, final):
            return cls(final, fingerprint)

    def load(self, trials: int) -> dict[int, list[Scores]]:
        """The finished ones among the first `trials`."""
        stored = {trial: read_json(self._path(trial)) for trial in range(trials)}
        return {trial: document["cells"] for trial, document in stored.items() if document}

    def save(self, trial: int, scores: list[Scores]) -> None:
        with new_file(self._path(trial), force=True) as draft:
            draft.write_text(to_json({"trial": trial, "cells": scores}), encoding="utf-8")

    def _path(self, trial: int) -> Path:
        return self.folder / "trials" / self.fingerprint / f"{trial}.json"


def fingerprint(cells: Sequence[Cell], *settings: object) -> str:
    """A digest of the scenarios, the methods and their code, and our code and libraries."""
    digest = hashlib.sha256(repr((settings, stamped({}))).encode())
    for cell in cells:
        digest.update(f"{cell.levels} {cell.scans_key} {[e.label for e in cell.entrants]}".encode())
    entrants = dict.fromkeys(entrant for cell in cells for entrant in cell.entrants)
    for entrant in entrants:
        # cloudpickle gives each class that it writes out a random id.
        digest.update(re.sub(rb"\x8c\x20[0-9a-f]{32}", b"", cloudpickle.dumps(entrant.estimator)))
    files = [file for folder in _OUR_CODE for file in sorted(folder.rglob("*.py"))]
    for file in [*files, *sorted(set(_users_code([e for e in entrants if not e.name])))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


def _users_code(entrants: list[Contender]) -> Iterator[Path]:
    """The files that a user's methods may run: their own packages, and all code not installed."""
    packages = {type(entrant.estimator).__module__.partition(".")[0] for entrant in entrants}
    installed = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    for name, module in list(sys.modules.items()) if entrants else ():
        package, file = name.partition(".")[0], vars(module).get("__file__") if module else None
        if not isinstance(file, str) or not Path(file).is_file():
            continue
        if package in (
            "__main__",
            "__mp_main__",
            "wallwave",
            "simulator",
            "localization",
            "sklearn",
        ):
            continue  # Pickled whole, or covered by our own code and versions.
        if package in packages or not any(Path(file).is_relative_to(home) for home in installed):
            yield Path(file)
