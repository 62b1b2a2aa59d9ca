"""What a method is told when it asks, its own floor, and the IPIN score."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import wallwave as ww
from tests.support import released


def tower(seed, places=30, repeats=4):
    """Floors 1 to 3, 4 m apart. The first two readings spell out x and the floor."""
    rng = np.random.default_rng(seed)
    floor = np.repeat(np.arange(places) % 3 + 1, repeats)
    xy_m = np.repeat(rng.uniform(0, 40, (places, 2)), repeats, axis=0)
    rss = np.column_stack([-30 - xy_m[:, 0], -50 - floor, rng.normal(-30 - xy_m[:, 1], 3)])
    device = np.where(floor == 2, "old", "new")
    return ww.Scans(rss, np.column_stack([xy_m, 4 * floor]), "abc", floor, device=device)


class Spy:
    told = None

    def fit(self, rss, positions, floor, device=None, groups=None, unlabelled=None, room=0):
        Spy.told = {"rss": rss, "floor": floor.copy(), "device": device, "groups": groups}
        Spy.told |= {"unlabelled": unlabelled, "room": room}
        self.centre_m = positions.mean(axis=0)
        floor[:] = 99

    def predict(self, rss):
        return np.tile(self.centre_m, (len(rss), 1))


class TwoFloorsUp:
    def fit(self, rss, positions):
        pass

    def predict(self, rss):
        return np.column_stack([-30 - rss[:, 0], -30 - rss[:, 2]])

    def predict_floor(self, rss):
        return np.minimum(-50 - rss[:, 1] + 2, 3)


@pytest.mark.parametrize("test", [tower(1), None])
def test_a_method_is_told_what_it_names_for_the_rows_that_it_gets(test):
    survey = tower(0)
    survey.rss[5] = np.nan
    assert not ww.evaluate(survey, test, Spy()).runs["Spy"].error
    told = Spy.told
    assert_array_equal(told["floor"], -50 - told["rss"][:, 1])
    assert_array_equal(told["device"] == "old", told["floor"] == 2)
    same_place = told["rss"][:, [0]] == told["rss"][:, 0]
    assert_array_equal(told["groups"][:, None] == told["groups"], same_place)
    assert told["room"] is None and survey.floor.max() == 3


def test_unlabelled_scans_of_a_simulation_are_not_its_test():
    result = ww.run(released("two-rooms", {"survey.unlabelled": 40}), Spy(), optimum=False)
    unlabelled = Spy.told["unlabelled"]
    assert unlabelled.shape == (40, result.test.rss.shape[1])
    assert not np.array_equal(unlabelled, result.test.rss[:40], equal_nan=True)
    assert np.nanmean(unlabelled) == pytest.approx(np.nanmean(result.survey.rss), abs=3)


def test_a_methods_own_floor_gives_its_height_its_hits_and_its_ipin_score():
    test = tower(1)
    result = ww.evaluate(tower(0), test, TwoFloorsUp())
    fixes, scores = result.fixes, result.summary.iloc[0]
    assert (fixes["floor"] == 3).all() and (fixes["true_floor"] == test.floor).all()
    assert_allclose(fixes["z_m"], 12)
    horizontal_m = abs(-30 - test.rss[:, 2] - test.positions[:, 1])
    assert scores["ipin_m"] == pytest.approx(
        np.quantile(horizontal_m + 15 * (3 - test.floor), 0.75)
    )
    assert scores["floor_hit_rate"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("in_a_pipeline", [False, True])
def test_a_search_with_a_group_splitter_equals_scikit_learns_own(in_a_pipeline):
    survey, test = tower(0), tower(1)
    search = GridSearchCV(
        KNeighborsRegressor(),
        {"n_neighbors": [1, 4, 9]},
        cv=GroupKFold(30),
        scoring="neg_mean_absolute_error",
    )
    method = make_pipeline(SimpleImputer(), search) if in_a_pipeline else search
    ours_m = ww.evaluate(survey, test, {"tuned": method}).positions["tuned"]
    search.fit(survey.rss, survey.positions, groups=np.arange(120) // 4)
    assert_allclose(ours_m, search.predict(test.rss), atol=1e-5)
