"""Each part of `auto` against an independent implementation, a closed form or planted truth."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import wallwave as ww
from localization.auto import likelihood
from localization.auto.covariance import Covariance, fit_covariance
from localization.auto.grid import build_grids
from localization.auto.kriging import NO_RP, UNSEEN, Samples, krige, left_out_errors
from localization.auto.path_loss import PathLoss
from localization.auto.posterior import Posterior
from localization.auto.residuals import correlation_weights, scan_offsets
from localization.auto.rp_statistics import summarise
from localization.auto.series import quick_log


def lattice(columns, rows, spacing_m):
    return np.mgrid[:columns, :rows, :1].reshape(3, -1).T * float(spacing_m)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_kriging_agrees_with_scikit_learn(rng):
    rps, cells = rng.uniform(0, 20, (40, 3)), rng.uniform(0, 20, (2, 15, 3))
    values, noise = rng.normal(size=(40, 3)), np.tile(rng.uniform(0.05, 0.3, (40, 1)), 3)
    noise[::3, 1] = UNSEEN
    near = np.array([np.arange(35), [*range(39, 19, -1), *[NO_RP] * 15]])
    scaled = Covariance(length_m=8, height_stretch=4, nugget=0, scan_noise=0).scaled
    samples, fields = Samples(scaled(rps), values, noise), np.arange(3)
    means = krige(samples, fields, near, scaled(cells)).mean.reshape(3, 2, 15)
    errors = left_out_errors(samples, fields, near)
    alike = krige(samples._replace(noise=noise[:, :1].copy()), fields, near, scaled(cells)).mean
    assert_allclose(alike[::2], means[::2].reshape(2, -1), atol=1e-6)

    def oracle(field, kept):
        kernel = Matern([8, 8, 2], "fixed", nu=0.5)
        model = GaussianProcessRegressor(kernel, alpha=noise[kept, field])
        return model.fit(rps[kept], values[kept, field])

    for field, tile in np.ndindex(3, 2):
        is_seen = (near[tile] != NO_RP) & (noise[near[tile], field] < UNSEEN)
        seen = near[tile, is_seen]
        assert_allclose(means[field, tile], oracle(field, seen).predict(cells[tile]), atol=2e-4)
        left_out = [oracle(field, seen[seen != rp]).predict(rps[[rp]])[0] for rp in seen]
        assert_allclose(errors[field, tile, is_seen], values[seen, field] - left_out, atol=2e-4)


def test_kriging_is_least_sure_across_a_wall_and_far_from_the_survey():
    rps, cells = lattice(10, 1, 2), np.array([[[4, 0, 0], [3, 0, 0], [9, 0, 0], [500, 0, 0]]])
    samples = Samples(rps / 8, np.where(rps[:, :1] < 9, 6.0, -6.0), np.full((10, 1), 1e-6))
    found = krige(samples, np.arange(1), np.arange(10)[None], cells / 8, prior=30)
    at_rp, in_room, at_wall, far = found.variance[0]
    assert at_rp == pytest.approx(0, abs=1e-3)
    assert at_wall > 5 * in_room > 0
    assert far == pytest.approx(30, rel=1e-3)


def test_a_planted_covariance_is_recovered(rng):
    points, counts = lattice(7, 7, 2), rng.choice([1.0, 10.0], 49)
    matrix = 25 * np.exp(-cdist(points, points) / 5) + np.diag(9 / counts)
    fields = rng.multivariate_normal(np.zeros(49), matrix, 60)
    sizes = rng.integers(30, 50, len(fields))
    patches = [(points[:n], fields[row, :n], counts[:n]) for row, n in enumerate(sizes)]
    found = fit_covariance(patches, spacing_m=2)
    assert found.length_m == pytest.approx(5, rel=0.25)
    assert found.variance == pytest.approx(25, rel=0.2)
    assert found.variance * found.scan_noise == pytest.approx(9, rel=0.25)


def test_path_loss_finds_an_ap_outside_the_survey():
    points, ap = lattice(15, 10, 2), np.array([-3, 11, 0])
    dbm = -30 - 30 * np.log10(np.hypot(np.linalg.norm(points - ap, axis=1), 2.5))
    trend = PathLoss.fit(points, dbm[:, None])
    assert np.linalg.norm(trend.sites - ap) < 2
    assert_allclose(trend(points)[0], dbm, atol=1.5)


def test_a_summary_averages_only_what_was_heard():
    rss = np.array([[-50, np.nan], [-54, np.nan], [np.nan, -80], [-70, np.nan]])
    survey = summarise(rss, np.zeros((4, 3)), np.array([0, 0, 0, 1]))
    assert_allclose(survey.mean_dbm, [[-52, -80], [-70, np.nan]])
    assert_allclose(survey.hits, [[2, 1], [1, 0]])
    assert (survey.scatter_db2, survey.repeats) == pytest.approx((8, 1))


@pytest.mark.parametrize("sd_db", [0, 5])
def test_planted_offsets_are_recovered(rng, sd_db):
    planted_db = rng.normal(0, sd_db, 2000)
    residuals_db = planted_db[:, None] + rng.normal(0, 3, (2000, 20))
    residuals_db[rng.random(residuals_db.shape) < 0.3] = np.nan
    offsets_db, variance_db2 = scan_offsets(residuals_db)
    assert variance_db2 == pytest.approx(sd_db**2, rel=0.1, abs=0.1)
    assert np.std(offsets_db - planted_db) < 0.1 + sd_db / 5


def test_three_names_of_one_radio_count_once(rng):
    residuals = rng.normal(size=(3000, 3))[:, [0, 0, 0, 1, 2]]
    assert_allclose(correlation_weights(residuals), [1 / 3, 1 / 3, 1 / 3, 1, 1], atol=0.01)


def test_the_prior_of_a_regular_survey_is_flat_and_ends_with_its_area():
    grid, _ = build_grids(lattice(20, 10, 2), cells_per_spacing=3)
    xy, prior = grid.points.reshape(-1, 3)[:, :2], np.exp(grid.log_prior).ravel()
    beyond_m = (abs(xy - [19, 9]) - [20, 10]).max(axis=1)
    assert prior[beyond_m < 0].sum() > 0.96 * prior.sum()
    inner = prior[(beyond_m < -3) & (prior > 0)]
    assert inner.max() < 1.1 * inner.min()


def test_the_grid_covers_distant_sites_and_not_the_ground_between():
    rps = np.vstack([lattice(10, 10, 2), lattice(10, 10, 2) + np.array([9e5, 4e5, 7])])
    grid, _ = build_grids(rps, cells_per_spacing=3)
    assert grid.log_prior.size < 3000
    assert KDTree(grid.points.reshape(-1, 3)).query(rps)[0].max() < grid.step_m < 1


def test_probing_finds_the_posterior_of_the_whole_grid():
    sim = ww.Simulation(ww.load_scenario("office", {"conditions": "ideal", "test.points": 60}))
    survey, test = sim.survey(), sim.test()
    model = ww.localizer("auto").fit(survey.rss, survey.positions)
    grid, rss = model.grid_, test.rss[:, model.aps_]
    ((_, _, logs),) = likelihood.log_likelihoods(model._map, rss, depth=np.inf)
    logs = logs.reshape(len(rss), -1) + grid.log_prior.ravel()
    odds = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=float)
    whole_m = [Posterior(grid.points.reshape(-1, 3), row, grid.step_m).median() for row in odds]
    assert_allclose(model.predict(test.rss), model.origin_m + np.array(whole_m)[:, :2], atol=0.03)
    assert len(next(likelihood.log_likelihoods(model._map, rss, 10))[0]) < logs.size / 64 / 2


def test_the_series_for_log_and_exp_agree_with_scipy(rng):
    logs = (rng.normal(size=(4, 64)) * np.geomspace(0.01, 300, 64)).astype(np.float32)
    found = np.empty(64, np.float32)
    likelihood._log_mean_exp(logs, found)
    assert_allclose(found, logsumexp(logs, axis=0, b=1 / 4), rtol=1e-6, atol=3e-5)
    values = np.geomspace(1e-3, 1e9, 99, dtype=np.float32)
    assert_allclose([quick_log(value) for value in values], np.log(values), atol=1e-5)


def test_a_noisy_scans_offset_is_integrated_out_exactly(rng):
    table = rng.uniform(0.02, 0.3, (6, 5, 256)).astype(np.float32)
    table[:, 0] = rng.normal(-60, 8, (6, 256))
    dbm, offsets_db2 = np.float32(rng.normal(-65, 8, 6)), np.float32([0, 0, 2, 25])
    sums, misfit, ratio = np.empty((3, 4, 256), np.float32)
    scan = np.arange(6, dtype=np.int32), dbm, np.ones(6, np.float32)
    likelihood._noisy_misfits(table, *scan, offsets_db2, np.float32([40, -12]), sums, misfit, ratio)
    mean_dbm, noise_db2 = table[:, 0, 7], 1 / table[:, 1, 7] + 40
    for kind, offset_db in ((2, 0), (3, -12)):
        normal = multivariate_normal(mean_dbm + offset_db, np.diag(noise_db2) + offsets_db2[kind])
        found = misfit[kind, 7] + np.log(ratio[kind, 7]) + np.log(2 * np.pi * noise_db2).sum()
        assert found == pytest.approx(-2 * normal.logpdf(dbm), rel=1e-4)


def test_the_median_minimises_the_expected_distance(rng):
    points, chances = rng.exponential(5, (200, 3)), rng.dirichlet(np.ones(200))
    best = minimize(lambda x: chances @ np.linalg.norm(points - x, axis=1), np.zeros(3))
    assert_allclose(Posterior(points, chances, step_m=0.01).median(), best.x, atol=0.02)


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_the_radius_of_a_gaussian_is_rayleigh(coverage):
    points = lattice(81, 81, 0.25) - [10, 10, 0]
    density = np.exp(-(points**2).sum(axis=1) / 8)
    radius_m = Posterior(points, density / density.sum(), 0.25).radius_m(np.zeros(3), coverage)
    assert radius_m == pytest.approx(2 * np.sqrt(-2 * np.log(1 - coverage)), rel=0.02)
