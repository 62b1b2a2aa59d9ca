"""Any valid parameters, on any small survey, give fixes inside the survey and no warning."""

from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from localization.registry import localizer

EXTREMES = {
    "not_heard_dbm": [None, -200, -96],
    "k": [1, 3, 1000],
    "n_subareas": [None, 1, 1000],
    "fuzziness": [None, 1.01, 10],
    "subareas_searched": [1, 1000],
    "strongest_aps": [0, 1, 1000],
    "beta": [0.5, 1000],
    "anchor": [0, 1e6],
    "variance_floor": [1e-6, 1e6],
    "smoothing_radius": [0.1, 10],
    "n_aps": [1, 1000],
    "n_components": [None, 1, 1000],
    "sigma": [None, 1e-6, 1e6],
    "gamma": [1e-6, 1, 1e6],
    "damping": [None, 0.5, 0.999],
    "clusters_searched": [1, 1000],
    "n_landmarks": [2, 1000],
}


def parameters(model):
    choices = {}
    for name, kind in get_type_hints(type(model)).items():
        if kind is bool:
            choices[name] = st.booleans()
        elif get_origin(kind) is Literal:
            choices[name] = st.sampled_from(get_args(kind))
        elif name in EXTREMES:
            choices[name] = st.sampled_from(EXTREMES[name])
    return st.fixed_dictionaries({}, optional=choices)


@pytest.mark.filterwarnings("error", "ignore::localization.base.CollapseWarning")
@pytest.mark.parametrize("name", ["knn", "bayes", "fcm-rdfl", "kpca-apc-ml"])
@given(
    data=st.data(),
    seed=st.integers(0, 1000),
    n_scans=st.integers(1, 60),
    n_aps=st.integers(1, 15),
    share_heard=st.sampled_from([0.1, 0.5, 1]),
)
def test_fixes_lie_within_the_survey(name, data, seed, n_scans, n_aps, share_heard):
    rng = np.random.default_rng(seed)
    shape = n_scans + 10, n_aps
    rss = np.where(rng.random(shape) < share_heard, rng.integers(-95, -20, shape), np.nan)
    rss[0, 0] = -60
    positions = rng.integers(4, size=(n_scans, 2 + seed % 2)) * 3.0
    model = localizer(name)
    model.set_params(**data.draw(parameters(model))).fit(rss[:n_scans], positions)
    fixes = model.predict(rss)
    assert (positions.min(axis=0) - 1e-9 <= fixes).all()
    assert (fixes <= positions.max(axis=0) + 1e-9).all()
