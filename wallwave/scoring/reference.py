"""The 1-NN that papers on public surveys measure methods against."""

from dataclasses import replace
from typing import Any

import numpy as np

from localization.registry import localizer
from simulator.scans import Scans
from wallwave.scoring.methods import NamedMethod
from wallwave.scoring.score import score
from wallwave.scoring.scores import Scores
from wallwave.scoring.sites import Site

REFERENCE = "1-NN"
_ANY_READING_DBM = -50.0


def score_reference(site: Site) -> Scores:
    """The recipe of Quezada-Gaibor et al., IEEE MDM 2022.

    The nearest survey scan by Manhattan distance gives the fix, and the first wins a tie. "Not
    heard" is 1 dB below the weakest reading of the survey and the test. No method may know that,
    which is why this is a reference and not a method.
    """
    weakest_dbm = min(np.fmin.reduce(s.rss, None, initial=0) for s in (site.survey, site.test))
    knn = localizer("knn", k=1, metric="manhattan", not_heard_dbm=float(weakest_dbm) - 1)
    hearing = replace(site, survey=_with_dummy_ap(site.survey), test=_with_dummy_ap(site.test))
    method = NamedMethod(REFERENCE, knn, "knn")
    return Scores(site, score(hearing, [method], radius=False, diagnostics=False).runs)


def _with_dummy_ap(scans: Scans) -> Scans:
    """The recipe matches a scan that hears nothing like any other, where methods set it aside.

    One more AP that reads the same everywhere brings that about, and changes no distance.
    """
    rss = np.column_stack([scans.rss, np.full(len(scans), _ANY_READING_DBM)])
    labels: dict[str, Any] = scans.labels
    return Scans(rss, scans.positions, (*scans.ap_names, ""), **labels)
