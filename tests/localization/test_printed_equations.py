"""The `-paper` methods against the papers' equations, written out literally in dBm.

Nothing in the transcriptions comes from `localization`. The values that the papers leave open are
those that docs/methods.md lists.
"""

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm as gaussian

from localization.methods import bayes
from localization.registry import localizer
from localization.stages import clusters, subareas

pytestmark = pytest.mark.filterwarnings("ignore::localization.base.CollapseWarning")

NOT_HEARD_DBM = -100


@pytest.fixture(scope="module")
def site(make_site):
    return make_site(n_aps=20, size_m=(30, 10), scans=12, noise_db=3, exponent=4)


def filled(rss):
    return np.nan_to_num(rss, nan=NOT_HEARD_DBM)


def scans_by_rp(site, model):
    """(RPs, scans, APs), with the RPs in the model's order."""
    return np.array(
        [site.rss[norm(site.positions - rp, axis=1) < 0.1] for rp in model.rp_positions_]
    )


def top_3_mean(scores, weights, places):
    best = np.argsort(-scores, kind="stable")[:3]
    return weights[best] @ places[best] / weights[best].sum()


# Paper A: FCM-RDFL.


def eq_11(row):
    return (1 - 0) * (row - min(row)) / (max(row) - min(row)) + 0


def eq_14_to_16(points, v, m=2):
    while True:
        d = np.array([[norm(point - centre) for point in points] for centre in v]).clip(1e-10)
        u = np.array(
            [1 / sum((d[i] / d[k]) ** (2 / (m - 1)) for k in range(len(v))) for i in range(len(v))]
        )
        previous, v = v, np.array([u_i**m @ points / sum(u_i**m) for u_i in u])
        if norm(v - previous) <= 1e-6:
            return v, u.argmax(axis=0)


def eq_28_to_31(fingerprint, beta=3):
    return 10 ** ((fingerprint - min(fingerprint)) / (10 * beta))


def test_eq_11_to_22_divide_the_floor_and_pick_a_subarea(site, monkeypatch):
    starts = [0, 20, 40, 70]  # The paper does not say where FCM starts.
    monkeypatch.setattr(subareas, "seed_centres", lambda points, count, rng: points[starts])
    model = localizer("fcm-rdfl-paper", n_subareas=4, tolerance=1e-6).fit(site.rss, site.positions)
    means = filled(scans_by_rp(site, model)).mean(axis=1)
    x, y = model.rp_positions_.T
    points = np.column_stack([eq_11(x), eq_11(y), [eq_11(row) for row in means]])
    v, classes = eq_14_to_16(points, points[starts])
    assert_array_equal(model.rp_labels_, classes)
    picks = [norm(v[:, 2:] - eq_11(scan), axis=1).argmin() for scan in filled(site.test_rss)]
    assert_array_equal(model.candidates(site.test_rss), np.equal.outer(picks, classes))


def test_table_2_leaves_each_ap_nearest_to_its_own_centre_and_keeps_the_stronger(site):
    model = localizer("fcm-rdfl-paper").fit(site.rss, site.positions)
    means = filled(scans_by_rp(site, model)).mean(axis=1)[:, model.scale_.aps]
    for subarea, kept in enumerate(model.kept_aps_):
        aps = means[model.rp_labels_ == subarea].T  # Eq. 21
        strong, weak = aps[kept].mean(axis=0), aps[~kept].mean(axis=0)
        assert_array_equal(norm(aps - strong, axis=1) < norm(aps - weak, axis=1), kept)
        assert strong.mean() > weak.mean()


def rdfl(scan, scans, places):
    t, maps = eq_28_to_31(scan), [eq_28_to_31(row) for row in scans.mean(axis=1)]
    similarity = np.array([f @ t / (norm(f) * norm(t)) for f in maps])  # Eq. 34
    return top_3_mean(similarity, similarity, places)  # Eq. 35


def ftm_knn(scan, scans, places):
    distances = [norm(eq_28_to_31(row) - eq_28_to_31(scan)) for row in scans.mean(axis=1)]
    return top_3_mean(-np.array(distances), np.ones(len(places)), places)


def ftm_bayes(scan, scans, places):
    features = np.apply_along_axis(eq_28_to_31, 2, scans)
    sd = np.sqrt(features.var(axis=1).clip(0.01))
    log_p = gaussian.logpdf(eq_28_to_31(scan), features.mean(axis=1), sd).sum(axis=1)
    return top_3_mean(log_p, np.exp(log_p - log_p.max()), places)


STAGES = {"subareas": True, "select_aps": True, "subareas_searched": 1, "strongest_aps": 0}
STAGES |= {"not_heard_dbm": NOT_HEARD_DBM, "n_subareas": 6}


@pytest.mark.parametrize(
    ("name", "params", "matcher"),
    [
        ("fcm-rdfl-paper", {}, rdfl),
        ("ftm-knn", {**STAGES, "average_scans": True}, ftm_knn),
        ("ftm-bayes", STAGES, ftm_bayes),
    ],
)
def test_eq_28_to_35_see_only_the_aps_that_the_subarea_keeps(
    site, name, params, matcher, monkeypatch
):
    monkeypatch.setattr(bayes, "floored", lambda variances, *_: variances.clip(0.01))
    model = localizer(name, **params).fit(site.rss, site.positions)
    scans, expected = filled(scans_by_rp(site, model)), []
    for scan, rps in zip(filled(site.test_rss), model.candidates(site.test_rss), strict=True):
        aps = model.scale_.aps[model.kept_aps_[model.rp_labels_[rps][0]]]
        expected.append(matcher(scan[aps], scans[rps][:, :, aps], model.rp_positions_[rps]))
    assert_allclose(model.predict(site.test_rss), expected, atol=0.01)


def test_ftm_cancels_a_phones_gain_although_other_aps_are_not_heard():
    rss = [[-40, -50, -60, -99], [-50, -40, -55, np.nan], [-60, -50, -40, np.nan]]
    model = localizer("ftm-knn", k=1, select_aps=True, strongest_aps=0, not_heard_dbm=-100)
    model.fit(rss, [[0, 0], [5, 0], [10, 0]])
    assert_allclose(model.predict([[-55, -65, -75, np.nan]]), [[0, 0]])


# Paper B: KPCA-APC-ML.


def eq_3(psi, places, d):
    return np.array([psi[norm(places - place, axis=1) <= d].mean(axis=0) for place in places])


def eq_4_to_6(scans, epsilon=1):
    """The variances of Eq. 4 are averaged over the RPs, by how often each hears the AP."""
    heard, stability = ~np.isnan(scans), []
    for ap in range(scans.shape[2]):
        samples = [row[~np.isnan(row)] for row in scans[:, :, ap]]
        variances = [sum((s - s.mean()) ** 2) / (len(s) - 1) if len(s) > 1 else 0 for s in samples]
        sd = np.sqrt(np.average(variances, weights=[len(s) for s in samples]))
        stability.append(heard[:, :, ap].sum() / heard.sum() / (sd + epsilon))
    return np.array(stability)


def eq_14_to_17(psi, sigma=0.6, count=8):
    def kernel(rows):
        return np.exp(-(norm(rows[:, None] - psi, axis=2) ** 2) / (2 * sigma**2))

    def centred(k):  # Eq. 15
        n, ones = len(psi), np.ones((len(psi), len(psi)))
        left = np.ones((len(k), n))
        return k - left @ kernel(psi) / n - k @ ones / n + left @ kernel(psi) @ ones / n**2

    alpha = np.linalg.qr(np.linalg.eigh(centred(kernel(psi)))[1][:, ::-1][:, :count])[0]
    return lambda rows: centred(kernel(rows)) @ alpha  # Eq. 16


def eq_19_to_25(features, heard, gamma=0.3, damping=0.7):
    """The exemplar of each RP."""
    n = len(features)
    s = -(norm(features[:, None] - features, axis=2) ** 2) / (heard[:, None] & heard).sum(axis=2)
    np.fill_diagonal(s, gamma * np.median(s[~np.eye(n, dtype=bool)]))  # Eq. 20
    r, a = np.zeros((2, n, n))
    for _ in range(100):
        rivals = np.array([np.delete(a + s, j, axis=1).max(axis=1) for j in range(n)]).T
        r = (1 - damping) * (s - rivals) + damping * r  # Eq. 21, 24
        support = np.maximum(0, r) * ~np.eye(n, dtype=bool)
        new = np.minimum(0, r.diagonal() + support.sum(axis=0) - support)  # Eq. 22
        np.fill_diagonal(new, support.sum(axis=0))  # Eq. 23
        a = (1 - damping) * new + damping * a  # Eq. 25
    return (r + a).argmax(axis=1)


@pytest.mark.parametrize("matching", ["mean", "exemplar"])
def test_eq_1_to_32_give_the_same_aps_clusters_and_fixes(site, matching, monkeypatch):
    monkeypatch.setattr(clusters, "_JITTER", 0)
    model = localizer("kpca-apc-ml-paper", cluster_matching=matching).fit(site.rss, site.positions)
    scans, places = scans_by_rp(site, model), model.rp_positions_
    aps = np.argsort(-eq_4_to_6(scans))[:14]
    assert set(model.scale_.aps) == set(aps)

    def scaled(dbm):
        return (filled(dbm[..., aps]) - NOT_HEARD_DBM) / (np.nanmax(scans) - NOT_HEARD_DBM)

    psi = eq_3(scaled(scans).mean(axis=1), places, d=2.2)  # Eq. 1
    project = eq_14_to_17(psi)
    mu = project(psi)
    assert_allclose(
        abs(model.matched_features(site.test_rss)), abs(project(scaled(site.test_rss))), atol=1e-9
    )

    exemplar_of = eq_19_to_25(mu, ~np.isnan(scans[..., aps]).all(axis=1))
    assert_array_equal(model.clusters_.exemplars[model.rp_labels_], exemplar_of)

    exemplars = np.unique(exemplar_of)
    means = np.array([mu[exemplar_of == exemplar].mean(axis=0) for exemplar in exemplars])
    centres = means if matching == "mean" else mu[exemplars]
    variance = np.array([project(scaled(rows)).var(axis=0) for rows in scans])  # Eq. 30
    floor = 0.0005 * mu.var(axis=0).mean()
    assert (variance < floor).mean() < 0.1
    expected = []
    for s in project(scaled(site.test_rss)):
        rps = np.isin(exemplar_of, exemplars[np.argsort(norm(centres - s, axis=1))[:3]])
        p = gaussian.pdf(s, mu[rps], np.sqrt(variance[rps].clip(floor))).prod(axis=1)  # Eq. 31
        expected.append(top_3_mean(p, p / p.sum(), places[rps]))  # Eq. 28, 32
    assert_allclose(model.predict(site.test_rss), expected, atol=1e-6)
