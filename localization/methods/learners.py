"""General-purpose regressors from scikit-learn."""

import warnings
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from localization.adapters import Regression
from localization.arrays import Floats
from localization.base import Diagnostics, estimator
from localization.parameters import Count, NonNegative, Seed
from localization.threads import n_threads

_INPUT_SCALE_DB = 30


@estimator
class Forest(Regression):
    """A random forest from signal strengths to position: the method `forest`.

    Each split tries the square root of the number of access points (APs).

    Args:
        n_estimators: The number of trees. Default: 100.
        min_samples_leaf: The fewest survey scans in a leaf. Default: 1.
        random_state: Seeds the scans and APs that each tree draws. Default: 0.

    Attributes:
        model_: The fitted forest. Its positions are relative to `centre_`, the survey's mean
            position.
        not_heard_dbm_: What a missed AP counts as: 1 dB below the survey's weakest reading.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("forest", n_estimators=5).fit(rss, places_m).predict([[-58, -61]]).shape
        (1, 2)
    """

    n_estimators: Count = 100
    min_samples_leaf: Count = 1
    random_state: Seed | None = 0

    def _regressor(self) -> Any:
        return RandomForestRegressor(max_features="sqrt", n_jobs=n_threads(), **self.get_params())

    def _fit(self, rss: Floats, positions: Floats) -> None:
        super()._fit(rss, positions)
        self.model_.n_jobs = 1  # Threads would add the trees' answers up in any order.


@estimator
class Mlp(Regression):
    """A multilayer perceptron from signal strengths to position: the method `mlp`.

    The input for each access point (AP) is its dB above "not heard", divided by 30.

    Args:
        n_layers: The number of hidden layers. Default: 2.
        n_units: The units in each hidden layer. Default: 128.
        alpha: The strength of the L2 penalty on the weights. Default: 0.01.
        max_iter: The most epochs of training. `diagnostics` says whether it converged sooner.
            Default: 200.
        random_state: Seeds the first weights and the order of the scans. Default: 0.

    Attributes:
        model_: The fitted network is its `regressor_`, and predicts standardised coordinates.
        not_heard_dbm_: What a missed AP counts as: 1 dB below the survey's weakest reading.

    Example:
        >>> import wallwave as ww
        >>> rss, places_m = [[-40, -80], [-60, -60], [-80, -40]], [[0, 0], [5, 0], [10, 0]]
        >>> ww.localizer("mlp", n_units=16).fit(rss, places_m).predict([[-58, -61]]).shape
        (1, 2)
    """

    n_layers: Count = 2
    n_units: Count = 128
    alpha: NonNegative = 0.01
    max_iter: Count = 200
    random_state: Seed | None = 0

    def _regressor(self) -> Any:
        network = MLPRegressor(
            hidden_layer_sizes=(self.n_units,) * self.n_layers,
            alpha=self.alpha,
            max_iter=self.max_iter,
            random_state=self.random_state,
        )
        return TransformedTargetRegressor(network, transformer=StandardScaler())

    def _fit(self, rss: Floats, positions: Floats) -> None:
        with warnings.catch_warnings():
            # Stopping at max_iter is part of the method, and the diagnostics report it.
            warnings.simplefilter("ignore", ConvergenceWarning)
            super()._fit(rss, positions)

    def _diagnostics(self, rss: Floats, positions: Floats) -> Diagnostics:
        epochs = self.model_.regressor_.n_iter_
        return {"epochs": epochs, "converged": epochs < self.max_iter}

    def _filled(self, rss: Floats) -> Floats:
        # One scale for all APs: standardising each would blow up those that are rarely heard.
        return (super()._filled(rss) - self.not_heard_dbm_) / _INPUT_SCALE_DB
