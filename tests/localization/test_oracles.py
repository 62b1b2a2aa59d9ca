"""Each stage of our own against the library that does the same job."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from skfuzzy import cmeans
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.decomposition import PCA, KernelPCA
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor

from localization.geometry import median
from localization.registry import localizer
from localization.stages.apc import affinity_propagation
from localization.stages.fcm import fuzzy_c_means
from localization.stages.kmeans import k_means, seed_centres
from localization.stages.kpca import KernelPca, Pca


def cloud(count, seed=0):
    return np.random.default_rng(seed).random((count, 4)) * [1, 0.8, 0.6, 0.4]


@pytest.mark.parametrize("m", [1.05, 1.2, 2, 3])
def test_fcm_agrees_with_scikit_fuzzy_from_the_same_start(m):
    points = cloud(200)
    start = np.random.default_rng(1).dirichlet(np.ones(5), 200).T
    centres = start**m @ points / (start**m).sum(axis=1, keepdims=True)
    theirs = cmeans(points.T, 5, m, error=0, maxiter=26, init=start)[0]
    assert_allclose(fuzzy_c_means(points, centres, m, 0, 25).centres, theirs, atol=1e-4)


def test_fcm_copes_with_points_on_their_centres():
    points = np.eye(3)
    assert_allclose(fuzzy_c_means(points, points, 2, 1e-6).centres, points, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_k_means_agrees_with_scikit_learn(seed):
    points = cloud(100, seed)
    start = seed_centres(points, 3, np.random.default_rng(seed))
    assert_array_equal(k_means(points, start), KMeans(3, init=start, tol=0).fit(points).labels_)


def test_k_means_seeds_are_drawn_by_squared_distance():
    points, rng = np.array([[0.0], [1], [3]]), np.random.default_rng(0)
    pairs = np.array([seed_centres(points, 2, rng)[:, 0] for _ in range(1500)])
    assert (pairs[pairs[:, 0] == 0, 1] == 3).mean() == pytest.approx(9 / 10, abs=0.04)
    assert len(seed_centres(np.ones((5, 2)), 3, rng)) == 1


@pytest.mark.parametrize(
    ("count", "damping"), [(20, 0.5), (300, 0.5), (150, 0.7), (300, 0.9), (1100, 0.8)]
)
def test_apc_agrees_with_scikit_learn(count, damping):
    points = cloud(count)[cloud(count)[:, 0].argsort()]  # in order, so that blocks are skipped
    similarity = -cdist(points, points, "sqeuclidean")
    np.fill_diagonal(similarity, np.median(similarity))
    ours = affinity_propagation(similarity.astype(np.float32), damping)
    theirs = AffinityPropagation(
        damping=damping, affinity="precomputed", preference=similarity[0, 0], random_state=0
    ).fit(similarity)
    assert_array_equal(ours.rows, theirs.cluster_centers_indices_)
    assert ours.converged
    assert ours.n_iterations == pytest.approx(theirs.n_iter_, abs=1)


@pytest.mark.parametrize(("count", "tolerance"), [(120, 1e-9), (700, 2e-3)])
def test_kpca_agrees_with_scikit_learn_up_to_sign(count, tolerance):
    points, scans = cloud(count), cloud(30, seed=1)
    theirs = KernelPCA(8, kernel="rbf", gamma=1 / (2 * 0.6**2)).fit(points).transform(scans)
    kpca = KernelPca(points, 8, sigma=0.6)
    assert_allclose(np.abs(kpca(scans)), np.abs(theirs), atol=tolerance)
    assert_allclose(kpca(scans, bulk=True), kpca(scans), atol=1e-12)


def test_pca_agrees_with_scikit_learn_up_to_sign():
    points, scans = cloud(50), cloud(10, seed=1)
    assert_allclose(np.abs(Pca(points, 3)(scans)), np.abs(PCA(3).fit(points).transform(scans)))


@pytest.mark.parametrize("count", [1, 2, 7, 100])
def test_median_agrees_with_numpy(count):
    values = cloud(count)[:, 0]
    assert median(values) == np.median(values)


@pytest.fixture
def untied(site):
    """A survey and test scans with every AP heard and no two distances equal."""
    rng = np.random.default_rng(0)
    return [np.fmax(rss, -85) + rng.random(rss.shape) for rss in (site.rss, site.test_rss)]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "sorensen"])
@pytest.mark.parametrize(
    ("representation", "formula"),
    [
        ("positive", lambda rss: rss + 100),
        ("exponential", lambda rss: np.exp((rss + 100) / 24) / np.exp(100 / 24)),
        ("powed", lambda rss: (rss + 100) ** np.e / 100**np.e),
    ],
)
def test_knn_agrees_with_scikit_learn(site, untied, weights, metric, representation, formula):
    rss, scans = untied
    ours = localizer(
        "knn", metric=metric, weights=weights, representation=representation, not_heard_dbm=-100
    )
    metric = metric.replace("sorensen", "braycurtis")
    theirs = KNeighborsRegressor(3, metric=metric, weights=weights)
    expected = theirs.fit(formula(rss), site.positions).predict(formula(scans))
    assert_allclose(ours.fit(rss, site.positions).predict(scans), expected)


def test_bayes_agrees_with_scikit_learn(site, untied):
    rss, scans = untied
    rps, rp_of_scan = np.unique(site.positions, axis=0, return_inverse=True)
    expected = GaussianNB(var_smoothing=0).fit(rss, rp_of_scan).predict_proba(scans) @ rps
    ours = localizer("bayes", k=len(rps), variance_floor=1e-6, not_heard_dbm=-100)
    assert_allclose(ours.fit(rss, site.positions).predict(scans), expected, atol=1e-6)
