"""The two pipelines: their stages act, can be switched off, and never collapse silently."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from localization.base import CollapseWarning
from localization.registry import localizer
from localization.stages import clusters
from localization.stages.apc import affinity_propagation

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("name", ["fcm-rdfl", "kpca-apc-ml"])


def fitted(name, site, **params):
    return localizer(name, **params).fit(site.rss, site.positions)


def error_m(name, site, **params):
    return -fitted(name, site, **params).score(site.test_rss, site.truth)


@both
@pytest.mark.parametrize("n_aps", [3, 8, 60])
def test_defaults_keep_up_with_wknn(name, make_site, n_aps):
    sites = [make_site(n_aps=n_aps, scans=10, seed=seed) for seed in range(3)]
    ours, wknn = (sum(error_m(method, site) for site in sites) for method in (name, "wknn"))
    assert ours < 1.3 * wknn


@both
def test_error_rises_with_noise(name, make_site):
    errors_m = [error_m(name, make_site(noise_db=noise_db)) for noise_db in (0, 3, 8)]
    assert errors_m == sorted(errors_m)


@both
def test_diagnostics_describe_the_search(name, campus):
    model = fitted(name, campus)
    found, searched = (
        model.diagnostics(campus.test_rss, campus.truth),
        model.candidates(campus.test_rss),
    )
    nearest_rp = cdist(campus.truth, model.rp_positions_).argmin(axis=1)
    hit_rate = searched[np.arange(len(searched)), nearest_rp].mean()
    assert found[f"{model.partition_name[:-1]}_hit_rate"] == hit_rate > 0.9
    assert found["share_searched"] == pytest.approx(np.median(searched.mean(axis=1)))
    assert found["share_searched"] < 1 / 3
    assert found[model.partition_name] == len(set(model.rp_labels_))
    assert found["converged"]


@both
def test_only_the_candidates_are_searched(name, site):
    searched = {"fcm-rdfl": "subareas_searched", "kpca-apc-ml": "clusters_searched"}[name]
    model = fitted(name, site, k=1, **{searched: 1})
    matches = cdist(model.predict(site.test_rss), model.rp_positions_).argmin(axis=1)
    assert model.candidates(site.test_rss)[np.arange(len(matches)), matches].all()


@both
def test_selection_drops_aps_that_are_weak_everywhere(name, make_site):
    site = make_site(n_aps=24, exponent=1.5, scans=1)
    faint = np.arange(24) < 6
    site = site._replace(rss=site.rss - 25 * faint)
    found = fitted(name, site).diagnostics(site.test_rss, site.truth)
    assert found["aps_heard"] == 24
    assert 10 <= found["aps_kept"] <= 18


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("fcm-rdfl", {"subareas": False}),
        ("fcm-rdfl", {"select_aps": False}),
        ("fcm-rdfl", {"ftm": False}),
        ("fcm-rdfl", {"subarea_matching": "euclidean"}),
        ("kpca-apc-ml", {"smoothing": False}),
        ("kpca-apc-ml", {"smoothing_form": "printed"}),
        ("kpca-apc-ml", {"features": "pca"}),
        ("kpca-apc-ml", {"features": "rss"}),
        ("kpca-apc-ml", {"clusters": False}),
        ("kpca-apc-ml", {"cluster_matching": "exemplar"}),
        ("kpca-apc-ml", {"variance": "per-rp"}),
        ("kpca-apc-ml", {"n_landmarks": 200}),
    ],
)
def test_each_switch_changes_the_fixes_and_leaves_a_working_method(name, params, campus):
    default_m, switched_m = error_m(name, campus), error_m(name, campus, **params)
    assert default_m != switched_m < 1.5 * default_m


def test_stable_selection_prefers_a_steady_ap_to_a_strong_one():
    rss = [[-30, -60], [-50, -60], [-35, -70], [-55, -70]]
    positions = [[0, 0], [0, 0], [5, 0], [5, 0]]
    for ranking, column in ("stable", 1), ("maxmean", 0):
        model = localizer("kpca-apc-ml-paper", ap_ranking=ranking, n_aps=1, smoothing=False)
        assert model.fit(rss, positions).scale_.aps.tolist() == [column]


def test_a_smaller_gamma_gives_more_clusters(site):
    counts = [fitted("kpca-apc-ml", site, gamma=gamma).rp_labels_.max() for gamma in (3, 1, 0.3)]
    assert counts[0] < counts[1] < counts[2]


def test_apc_settles_on_identical_fingerprints(site):
    rss = np.repeat([[-40.0, -70], [-55, -55], [-70, -40]], len(site.rss) // 3, axis=0)
    model = localizer("kpca-apc-ml", smoothing=False).fit(rss, site.positions)
    assert model.diagnostics(rss, site.positions)["converged"]
    assert model.rp_labels_.max() < 3


def test_default_fuzziness_comes_down_until_the_centres_stay_apart(make_site):
    site = make_site(n_aps=200, size_m=(30, 20), scans=1, exponent=1.5, noise_db=5)
    found = fitted("fcm-rdfl", site).diagnostics(site.test_rss, site.truth)
    assert found["distinct_centres"] == found["subareas"] == 12
    assert found["fuzziness"] < 1.2


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("fcm-rdfl", {"fuzziness": 3, "tolerance": 1e-4}, "FCM centres merged"),
        ("fcm-rdfl", {"subareas": False, "strongest_aps": 0}, "RPs without any AP"),
        ("kpca-apc-ml", {"selection_scope": "global", "n_aps": 3}, "RPs without any AP"),
        ("kpca-apc-ml", {"sigma": 0.01}, "finds no two RPs alike"),
        ("kpca-apc-ml", {"sigma": 1e4}, "finds all RPs alike"),
    ],
)
def test_a_collapse_is_reported(name, params, message, campus):
    with pytest.warns(CollapseWarning, match=message):
        fitted(name, campus, **params)


def test_unconverged_apc_is_reported(site, monkeypatch):
    def cut_short(similarity, damping, refine):
        return affinity_propagation(similarity, damping, most_iterations=3, refine=refine)

    monkeypatch.setattr(clusters, "affinity_propagation", cut_short)
    with pytest.warns(CollapseWarning, match="did not converge"):
        model = fitted("kpca-apc-ml", site, damping=0.5)
    assert not model.diagnostics(site.test_rss, site.truth)["converged"]
