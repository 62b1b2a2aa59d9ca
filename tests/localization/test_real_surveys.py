"""Against the 1-NN errors published by Quezada-Gaibor et al., IEEE MDM 2022."""

import numpy as np
import pytest

from benchmarks._real_sets import REAL_SETS, load
from localization.registry import localizer


@pytest.fixture(scope="module")
def sets(shared):
    return {name: load(name) for name in REAL_SETS}


def error_m(model, train, test):
    return -model.fit(train.rss, train.positions).score(test.rss, test.positions)


@pytest.mark.parametrize("name", ["UJI1", "LIB1", "TUT1", "TUT3", "TUT6"])
def test_nearest_neighbour_reproduces_the_published_error(sets, name):
    model = localizer("knn", k=1, metric="manhattan")
    assert error_m(model, *sets[name]) == pytest.approx(REAL_SETS[name], rel=0.005)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["fcm-rdfl", "kpca-apc-ml"])
def test_the_defaults_beat_nearest_neighbour_without_a_collapse(sets, method):
    ratios = [error_m(localizer(method), *sets[name]) / REAL_SETS[name] for name in sets]
    assert np.exp(np.log(ratios).mean()) <= 0.77
