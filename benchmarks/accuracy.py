"""Every method on the eight public surveys, and the two pipelines on the simulated office."""

import wallwave as ww
from benchmarks._real_sets import REAL_SETS, files
from benchmarks.harness import TEXTBOOK_OFFICE, Row, at_most

PIPELINES = ("fcm-rdfl", "kpca-apc-ml")
OTHERS = (
    *("fcm-rdfl-paper", "kpca-apc-ml-paper", "knn", "wknn", "fuzzy", "rdfl", "bayes"),
    *("ftm-knn", "ftm-bayes", "ml", "pca-ml", "kpca-ml", "apc-ml", "forest", "mlp"),
)


def run():
    sites = {name: files(name) for name in REAL_SETS}
    result = ww.benchmark(sites, PIPELINES + OTHERS, diagnostics=True)
    ratios = result.ranking.set_index("method")["against_1nn"]
    yield Row("mean error in m", " ".join(f"{name:>6}" for name in sites))
    for method, rows in result.summary.groupby("method", sort=False):
        yield Row(method, " ".join(f"{error_m:6.2f}" for error_m in rows["mean_m"]))
        name, ratio = f"{method}, geometric mean against 1-NN", ratios[method]
        yield at_most(name, ratio, 0.77) if method in PIPELINES else Row(name, f"{ratio:.2f}")
        if method in PIPELINES:
            searched = rows.query("reference_points > 200")["share_searched"]
            kept = rows.query("aps_heard > 100").eval("aps_kept / aps_heard")
            yield at_most(f"{method}, largest share of RPs searched", searched.max(), 0.333)
            yield at_most(f"{method}, largest share of heard APs kept", kept.max(), 0.99)
    yield from _office()


def _office():
    vary = {"receiver.noise_db": (0, 2, 4, 8)}
    result = ww.sweep(TEXTBOOK_OFFICE, vary, ["wknn", *PIPELINES], trials=10, optimum=False)
    for method in PIPELINES:
        errors_m = result.values(method).mean(axis=1)
        ratio = errors_m[1] / result.values("wknn")[1].mean()
        yield at_most(f"{method} against wknn, office, 10 trials", ratio, 1.3, "x")
        measured = ", ".join(f"{error_m:.2f}" for error_m in errors_m) + " m"
        rises = bool((errors_m[1:] > errors_m[:-1]).all())
        yield Row(f"{method}, office, at 0, 2, 4 and 8 dB of noise", measured, "rises", rises)
