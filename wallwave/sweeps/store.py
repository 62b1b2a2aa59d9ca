"""Finished trials on disk, so that an interrupted sweep resumes and a changed one does not."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import cloudpickle

from simulator.errors import InputError
from simulator.propagation.models import PathLoss
from wallwave.files.manifest import code_versions, read_json, read_manifest, to_json
from wallwave.files.output import RESULTS_FOLDER, check_free, new_file, new_results, sha256_of
from wallwave.scoring.user_code import users_files
from wallwave.sweeps.study import Cell
from wallwave.sweeps.trial import CellMetrics


@dataclass(frozen=True)
class Store:
    """A results folder. Trials are kept under the fingerprint of all that decides their numbers."""

    folder: Path
    fingerprint: str
    force: bool = False
    """Whether the report may replace files that the user has edited."""
    _digests: dict[str, str | None] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def open(
        cls, name: str, folder: Path | None, fingerprint: str, trials: int, force: bool
    ) -> Self:
        """Resume `folder`, or without one this very sweep if unfinished. `force` starts anew."""
        unfinished = {"name": name, "complete": False, "fingerprint": fingerprint}
        if folder is None:
            for candidate in () if force else sorted(RESULTS_FOLDER.glob("*")):
                if unfinished.items() <= read_manifest(candidate).items():
                    return cls(candidate, fingerprint)
        elif earlier := read_manifest(folder):
            # Earlier results stay whole until the new ones are ready to replace them.
            store = cls(folder, fingerprint, force)
            if earlier.get("fingerprint") == fingerprint:
                resumes = earlier.get("trials", 0) <= trials
            else:
                resumes = store._trials.exists()  # Begun with `force`, and interrupted.
            if earlier.get("complete") is False and not (force or resumes):
                raise InputError(
                    f"{folder} was begun with other settings, code or libraries; finish it with "
                    "those, choose another name, or start anew with `force=True`"
                )
            check_free(folder, force=force or resumes, folder=True)
            if force and store._trials.exists():
                shutil.rmtree(store._trials)
            return store
        with new_results(name, folder, unfinished, force=force) as (_, final):
            return cls(final, fingerprint)

    def load(self, trials: int) -> dict[int, list[CellMetrics]]:
        """The finished ones among the first `trials`."""
        stored = {trial: read_json(self._path(trial)) for trial in range(trials)}
        for document in stored.values():
            for name, digest in document.get("data_files", {}).items():
                if self._digest(name) not in (digest, None):
                    problem = f"{name} has changed since the trials in {self.folder} read it"
                    raise InputError(f"{problem}; `force=True` starts anew")
        return {trial: document["cells"] for trial, document in stored.items() if document}

    def save(self, trial: int, scores: list[CellMetrics], data_files: Sequence[str]) -> None:
        digests = {name: digest for name in data_files if (digest := self._digest(name))}
        document = {"trial": trial, "cells": scores, "data_files": digests}
        with new_file(self._path(trial), force=True) as draft:
            draft.write_text(to_json(document), encoding="utf-8")

    def forget_others(self) -> None:
        """Delete the trials of sweeps whose results this one has replaced."""
        for folder in self._trials.parent.glob("*"):
            if folder != self._trials and re.fullmatch("[0-9a-f]{20}", folder.name):
                shutil.rmtree(folder)

    def _digest(self, name: str) -> str | None:
        """Of a data file, read once a sweep; None if this machine does not have it."""
        if name not in self._digests:
            self._digests[name] = sha256_of(Path(name)) if Path(name).is_file() else None
        return self._digests[name]

    @property
    def _trials(self) -> Path:
        return self.folder / "trials" / self.fingerprint

    def _path(self, trial: int) -> Path:
        return self._trials / f"{trial}.json"


def fingerprint(cells: Sequence[Cell], path_loss: PathLoss | None, *settings: object) -> str:
    """A digest of the scenarios, the methods, the path loss, and their code and libraries."""
    digest = hashlib.sha256(repr((settings, code_versions())).encode())
    for cell in cells:
        digest.update(f"{cell.levels} {cell.scans_key} {[m.label for m in cell.methods]}".encode())
    methods = dict.fromkeys(method for cell in cells for method in cell.methods)
    own_path_loss = [] if path_loss is None else [path_loss]
    for code in [*(method.estimator for method in methods), *own_path_loss]:
        # cloudpickle gives each class that it writes out a random id.
        digest.update(re.sub(rb"\x8c\x20[0-9a-f]{32}", b"", cloudpickle.dumps(code)))
    for file in users_files([m.estimator for m in methods if not m.name] + own_path_loss):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]
