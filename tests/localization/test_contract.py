"""What every method promises."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold

from localization.registry import LOCALIZERS, localizer

pytestmark = pytest.mark.filterwarnings("error", "ignore::localization.base.CollapseWarning")

QUICK = {"forest": {"n_estimators": 8}, "mlp": {"n_units": 16, "max_iter": 60}}
RANDOM = {"forest", "mlp"}
WITH_STAGES = {"subareas": True, "select_aps": True, "strongest_aps": 3}
VARIANTS = {name: (name, QUICK.get(name, {})) for name in LOCALIZERS} | {
    "knn+stages": ("knn", WITH_STAGES | {"metric": "sorensen", "representation": "powed"}),
    "bayes+stages": ("bayes", WITH_STAGES),
    "landmarks": ("kpca-apc-ml", {"n_landmarks": 40}),
}


@pytest.fixture(params=VARIANTS)
def build(request):
    def for_aps(ap_positions):
        name, params = VARIANTS[request.param]
        model = localizer(name, **params)
        told = "ap_positions" in model.get_params()
        return model.set_params(ap_positions=ap_positions) if told else model

    for_aps.is_random = request.param in RANDOM
    return for_aps


def locate(build, site):
    return build(site.ap_positions).fit(site.rss, site.positions).predict(site.test_rss)


def mean_error_m(fixes, truth):
    return np.linalg.norm(fixes - truth, axis=1).mean()


def test_beats_the_centre_and_scores_minus_its_mean_error(build, site):
    model = build(site.ap_positions).fit(site.rss, site.positions)
    error_m = mean_error_m(model.predict(site.test_rss), site.truth)
    assert error_m < 0.7 * mean_error_m(site.positions.mean(axis=0), site.truth)
    assert model.score(site.test_rss, site.truth) == pytest.approx(-error_m)


def test_a_clone_and_a_pickle_give_the_same_fixes(build, site):
    model = build(site.ap_positions).fit(site.rss, site.positions)
    fixes = model.predict(site.test_rss)
    assert_array_equal(clone(model).fit(site.rss, site.positions).predict(site.test_rss), fixes)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(site.test_rss), fixes)


def test_grid_search_grouped_by_position(build, site):
    model = build(site.ap_positions)
    counts = [item for item in model.get_params().items() if type(item[1]) is int]
    groups = np.unique(site.positions, axis=0, return_inverse=True)[1]
    grid = {name: np.array([value, value + 1]) for name, value in counts[:1]}
    search = GridSearchCV(model, grid, cv=GroupKFold(2), error_score="raise")
    assert -7 < search.fit(site.rss, site.positions, groups=groups).best_score_ < 0


def test_a_fix_does_not_depend_on_its_batch(build, site):
    model = build(site.ap_positions).fit(site.rss, site.positions)
    alone = np.vstack([model.predict([scan]) for scan in site.test_rss[:20]])
    in_chunks = model.predict(np.tile(site.test_rss[:20], (60, 1)))
    assert_allclose(in_chunks, np.tile(alone, (60, 1)), rtol=0, atol=1e-10)


def test_the_order_of_the_aps_does_not_matter(build, make_site):
    if build.is_random:
        pytest.skip("its random draws follow the columns")
    site = make_site(n_aps=20, scans=1, exponent=4.5)
    order = np.random.default_rng(1).permutation(20)
    shuffled = site._replace(
        rss=site.rss[:, order],
        test_rss=site.test_rss[:, order],
        ap_positions=site.ap_positions[order],
    )
    assert_allclose(locate(build, shuffled), locate(build, site), atol=1e-9)


def test_map_coordinates_lose_no_accuracy(build, site):
    origin = np.array([500_000.1, 5_000_000.7, 0])
    far = site._replace(
        positions=site.positions + origin[:2], ap_positions=site.ap_positions + origin
    )
    assert_allclose(locate(build, far) - origin[:2], locate(build, site), atol=1e-4)


def test_blind_scans_are_dropped_or_put_at_the_centre(build, site):
    blind = np.full((1, 8), np.nan)
    model = build(site.ap_positions)
    model.fit(np.vstack([site.rss, blind]), np.vstack([site.positions, [900, 900]]))
    scans, truth = np.vstack([blind, site.test_rss]), np.vstack([[0, 0], site.truth])
    matches_raw_scans = getattr(model, "average_scans", True) is False
    blind_fix = [900, 900] if matches_raw_scans else [12, 6]
    assert_allclose(model.predict(scans), np.vstack([blind_fix, locate(build, site)]))
    assert model.diagnostics(scans, truth)["blind_survey_scans"] == 1


def test_the_input_is_left_alone(build, site):
    frozen = site._make(array.copy() for array in site)
    for array in frozen:
        array.flags.writeable = False
    assert_array_equal(locate(build, frozen), locate(build, site))


def hard_sites(make_site):
    site = make_site(size_m=(12, 8))
    yield make_site(size_m=(12, 8), noise_db=0)
    yield make_site(size_m=(12, 8), n_aps=1)
    yield make_site(size_m=(12, 8), scans=1, floors=3)
    yield site._replace(rss=site.rss[:1], positions=site.positions[:1])
    yield site._replace(rss=site.rss[:8], positions=site.positions[:8])
    yield site._replace(rss=np.full_like(site.rss, -50))
    first_half = np.arange(8) < 4
    yield site._replace(
        rss=np.where(first_half, site.rss, np.nan),
        test_rss=np.where(first_half, np.nan, site.test_rss),
    )


def test_hard_surveys_give_finite_positions(build, make_site):
    for site in hard_sites(make_site):
        model = build(site.ap_positions).fit(site.rss, site.positions)
        fixes = model.predict(site.test_rss)
        assert fixes.shape == site.truth.shape
        assert np.isfinite(fixes).all()
        assert np.isfinite(list(model.diagnostics(site.test_rss, site.truth).values())).all()
