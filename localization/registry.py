"""Every method by name. A method's module is loaded only when it is asked for."""

from dataclasses import dataclass, field
from importlib import import_module
from inspect import cleandoc
from typing import Any

from localization.parameters import suggest


@dataclass(frozen=True)
class MethodSpec:
    """A class, as "module.Class" within this package, and the parameters that it is given."""

    class_path: str
    description: str
    preset: dict[str, Any] = field(default_factory=dict)

    @property
    def is_tracker(self) -> bool:
        return self.class_path.startswith("tracking.")


_KNN = "methods.knn.Knn"
_BAYES = "methods.bayes.Bayes"
_RDFL = "methods.rdfl.FcmRdfl"
_ML = "methods.kpca_apc_ml.KpcaApcMl"

_WKNN = {"average_scans": True, "weights": "distance", "k": 4, "even_density": True}
_RDFL_ALONE = {"subareas": False, "select_aps": False}
_FCM_RDFL_PAPER = {
    "not_heard_dbm": -100,
    "n_subareas": 14,
    "fuzziness": 2,
    "tolerance": 1e-4,
    "subarea_scaling": "per-rp",
    "subareas_searched": 1,
    "subarea_matching": "euclidean",
    "strongest_aps": 0,
    "ftm_form": "printed",
    "beta": 3,
    "anchor": 0,
    "k": 3,
    "even_density": False,
    "weights": "similarity",
}
_KPCA_APC_ML_PAPER = {
    "not_heard_dbm": -100,
    "smoothing_radius": 1.1,
    "smoothing_form": "printed",
    "selection_scope": "global",
    "n_aps": 14,
    "scaling": "range",
    "sigma": 0.6,
    "n_components": 8,
    "kpca_form": "printed",
    "gamma": 0.3,
    "damping": 0.7,
    "refine_exemplars": False,
    "variance": "per-rp",
    "variance_floor": 0.0005,  # about the variance of rounding to 1 dB
    "k": 3,
    "even_density": False,
}

METHODS = {
    "knn": MethodSpec(_KNN, "Mean position of the k nearest survey scans"),
    "wknn": MethodSpec(_KNN, "The k nearest RP means, weighted by 1 / distance", _WKNN),
    "fcm-rdfl": MethodSpec(_RDFL, "FCM subareas, AP selection, FTM and cosine matching"),
    "kpca-apc-ml": MethodSpec(_ML, "Stable APs, kernel PCA, APC clusters and maximum likelihood"),
    "auto": MethodSpec("auto.localizer.Auto", "Self-tuning Bayes on a kriged map, with a radius"),
    "fcm-rdfl-paper": MethodSpec(_RDFL, "fcm-rdfl with the printed constants", _FCM_RDFL_PAPER),
    "kpca-apc-ml-paper": MethodSpec(
        _ML, "kpca-apc-ml with the printed constants", _KPCA_APC_ML_PAPER
    ),
    "rdfl": MethodSpec(_RDFL, "Cosine matching of FTM fingerprints over all RPs", _RDFL_ALONE),
    "fuzzy": MethodSpec(
        _RDFL, "Cosine matching of RSS over all RPs", {**_RDFL_ALONE, "ftm": False}
    ),
    "bayes": MethodSpec(_BAYES, "Gaussian naive Bayes per RP"),
    "ftm-knn": MethodSpec(_KNN, "knn on FTM fingerprints", {"representation": "ftm"}),
    "ftm-bayes": MethodSpec(_BAYES, "bayes on FTM fingerprints", {"representation": "ftm"}),
    "ml": MethodSpec(
        _ML, "Maximum likelihood on scaled RSS", {"features": "rss", "clusters": False}
    ),
    "pca-ml": MethodSpec(_ML, "ml on principal components", {"features": "pca", "clusters": False}),
    "kpca-ml": MethodSpec(_ML, "ml on kernel principal components", {"clusters": False}),
    "apc-ml": MethodSpec(_ML, "ml within the nearest APC clusters", {"features": "rss"}),
    "forest": MethodSpec("methods.learners.Forest", "A random forest"),
    "mlp": MethodSpec("methods.learners.Mlp", "A multilayer perceptron"),
    "centroid": MethodSpec("methods.ranging.Centroid", "Weighted centroid of known AP positions"),
    "multilateration": MethodSpec(
        "methods.ranging.Multilateration", "Least-squares ranging to known APs"
    ),
    "kalman": MethodSpec(
        "tracking.kalman.Kalman", "Tracker: a Kalman filter over a method's fixes"
    ),
    "particle": MethodSpec(
        "tracking.particle.Particle", "Tracker: a particle filter that keeps to the plan"
    ),
    "auto-track": MethodSpec(
        "tracking.auto.AutoTrack", "Tracker: follows a walk live on auto's map, with a radius"
    ),
    "auto-smooth": MethodSpec(
        "tracking.auto.AutoSmooth", "Tracker: auto-track that also uses the later scans"
    ),
}
LOCALIZERS = tuple(name for name, method in METHODS.items() if not method.is_tracker)
"""The methods that locate each scan on its own."""
DEFAULT_METHODS = ("wknn", "fcm-rdfl", "kpca-apc-ml", "auto")
DEFAULT_TRACKERS = ("auto-track", "auto-smooth")
"""They join the default methods where the test is of walks."""


def localizer(name: str, /, **params: Any) -> Any:
    """Make a built-in method, as an unfitted scikit-learn estimator.

    Args:
        name: One of the methods below.
        **params: Its parameters, which `help(ww.localizer(name))` describes.

    Returns:
        A `Localizer`, with `fit` and `predict`, or a `Tracker`, with `fit` and `track`.

    Example:
        >>> import wallwave as ww
        >>> model = ww.localizer("knn", k=1).fit([[-40, -70], [-70, -40]], [[0, 0], [10, 0]])
        >>> model.predict([[-65, -45]])
        array([[10.,  0.]])
    """
    if name not in METHODS:
        raise ValueError(f"unknown method {name!r}; {suggest(str(name), METHODS)}")
    method = METHODS[name]
    module, _, class_name = method.class_path.rpartition(".")
    model = getattr(import_module(f"localization.{module}"), class_name)(**method.preset)
    known = model.get_params(deep=False)
    for key in params:
        if key not in known:
            raise ValueError(f"{name} has no parameter {key!r}; {suggest(key, known)}")
    model.set_params(**params).check_params()
    return model


# Added here, so that `help` lists every method and the list is kept only in `METHODS`.
localizer.__doc__ = f"{cleandoc(localizer.__doc__ or '')}\n\nMethods:\n" + "\n".join(
    f"    {name:<19}{method.description}" for name, method in METHODS.items()
)
