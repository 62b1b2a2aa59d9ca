"""Both default pipelines from NumPy, SciPy, scikit-learn and scikit-fuzzy, for one floor."""

import numpy as np
from scipy.spatial.distance import pdist
from skfuzzy import cmeans
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import cosine_distances, euclidean_distances
from sklearn.neighbors import NearestNeighbors, radius_neighbors_graph
from sklearn.preprocessing import minmax_scale, normalize


def fcm_rdfl(rss, positions, test_rss):
    rps, levels, _, scans = _radio_map(rss, positions, test_rss)
    table = minmax_scale(np.hstack([rps, levels]))
    memberships = cmeans(table.T, round(len(rps) ** 0.5), 1.2, error=1, maxiter=300, seed=0)[1]
    labels = np.unique(memberships.argmax(axis=0), return_inverse=True)[1]

    strongest = _best_ten(levels)
    kept = np.ones((labels.max() + 1, levels.shape[1] + 1), dtype=bool)
    for subarea in range(len(kept)):
        split = KMeans(2, random_state=0).fit(levels[labels == subarea].T)
        strong = split.labels_ == split.cluster_centers_.mean(axis=1).argmax()
        kept[subarea, :-1] = strong | strongest[labels == subarea].any(axis=0)

    prints, scans = _anchored(10 ** (levels / 80) - 1, 10 ** (scans / 80) - 1)
    chosen = cosine_distances(scans, _means(prints, labels)).argsort(axis=1)[:, :3]
    fixes = np.empty((len(scans), 2))
    for rows, subareas in _by_choice(chosen):
        members, aps = np.isin(labels, subareas), kept[subareas].any(axis=0)
        costs = cosine_distances(scans[rows][:, aps], prints[members][:, aps])
        fixes[rows] = _fix(costs, rps[members], 8)
    return fixes


def kpca_apc_ml(rss, positions, test_rss, n_landmarks):
    rps, levels, sd_db, scans = _radio_map(rss, positions, test_rss)
    kept = _best_ten(levels / (sd_db + 1)).any(axis=0)
    levels, scans = levels[:, kept], scans[:, kept]
    prints, scans = map(normalize, _anchored(levels**1.5, scans**1.5))

    sample = np.random.default_rng(0).permutation(len(rps))[:n_landmarks]
    sigma = 2 * np.median(pdist(prints[sample]))
    kpca = KernelPCA(128, kernel="rbf", gamma=0.5 / sigma**2, eigen_solver="randomized")
    kpca.set_params(random_state=0).fit(prints[sample])
    prints, scans = kpca.transform(prints), kpca.transform(scans)

    spacing_m = np.median(NearestNeighbors(n_neighbors=1).fit(rps).kneighbors()[0])
    near = radius_neighbors_graph(rps, 2.1 * spacing_m, include_self=True)
    prints = 0.7 * prints + 0.3 * (normalize(near, "l1") @ prints)

    def similarity(rows, columns):
        heard = (levels > 0).astype(float)
        squares = euclidean_distances(prints[rows], prints[columns], squared=True)
        return -squares / np.maximum(heard[rows] @ heard[columns].T, 1e-3)

    apc = AffinityPropagation(damping=0.7, affinity="precomputed", random_state=0)
    exemplars = sample[apc.fit(similarity(sample, sample)).cluster_centers_indices_]
    labels = similarity(slice(None), exemplars).argmax(axis=1)

    chosen = euclidean_distances(scans, _means(prints, labels)).argsort(axis=1)[:, :3]
    fixes = np.empty((len(scans), 2))
    for rows, clusters in _by_choice(chosen):
        members = np.isin(labels, clusters)
        costs = euclidean_distances(scans[rows], prints[members], squared=True)
        fixes[rows] = _fix(costs, rps[members], 10)
    return fixes


def _radio_map(rss, positions, test_rss):
    rps, rp_of_scan = np.unique(positions, axis=0, return_inverse=True)
    not_heard_dbm = np.nanmin(rss) - 1
    levels, scans = np.fmax(rss - not_heard_dbm, 0), np.fmax(test_rss - not_heard_dbm, 0)
    means = _means(levels, rp_of_scan)
    return rps, means, np.sqrt(_means((levels - means[rp_of_scan]) ** 2, rp_of_scan)), scans


def _means(rows, labels):
    sums = np.zeros((labels.max() + 1, rows.shape[1]))
    np.add.at(sums, labels, rows)
    return sums / np.bincount(labels)[:, None]


def _best_ten(scores):
    return (scores >= np.sort(scores, axis=1)[:, -10, None]) & (scores > 0)


def _anchored(prints, scans):
    anchor = np.median(prints.max(axis=1)) / 2
    return [np.pad(rows, ((0, 0), (0, 1)), constant_values=anchor) for rows in (prints, scans)]


def _by_choice(chosen):
    """The scans that chose the same groups, to be searched together."""
    choices, choice_of_scan = np.unique(np.sort(chosen, axis=1), axis=0, return_inverse=True)
    return [(choice_of_scan == number, groups) for number, groups in enumerate(choices)]


def _fix(costs, rps, k):
    best = costs.argsort(axis=1)[:, :k]
    weights = np.take_along_axis(costs, best, axis=1) ** -3
    return np.einsum("sk,skx->sx", weights, rps[best]) / weights.sum(axis=1, keepdims=True)
