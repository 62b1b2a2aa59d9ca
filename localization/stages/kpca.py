"""Kernel PCA (KPCA-APC-ML paper, Eq. 7-17), and the plain PCA that it is compared with."""

import warnings

import numba
import numpy as np
from sklearn.utils.extmath import randomized_svd

from localization.arrays import Floats
from localization.base import CollapseWarning
from localization.geometry import left_factor, median, right_factor, squared_distances

_MOST_SOLVED_EXACTLY = 500


class KernelPca:
    """Gaussian-kernel components of `points`. `sigma` defaults to twice their median distance.

    The textbook divides each eigenvector by the root of its eigenvalue, so that the components
    keep distances in the kernel's space. Eq. 16 as `printed` leaves the eigenvectors at length 1.
    """

    def __init__(
        self, points: Floats, n_components: int, sigma: float | None = None, printed: bool = False
    ) -> None:
        squares = squared_distances(points, points)
        self.sigma = sigma or 2 * _median_distance(squares)
        kernel = np.exp(squares * (-0.5 / self.sigma**2))  # Eq. 17
        if sigma:
            _warn_if_degenerate(kernel, squares, sigma)
        means = kernel.mean(axis=0)
        kernel -= means  # Eq. 15
        kernel -= means[:, None] - means.mean()
        variances, axes = _leading_eigenpairs(kernel, n_components)
        # The axes sum to 0, so of Eq. 15's centring only the column means matter in Eq. 16.
        axes = axes - axes.mean(axis=0)
        self._axes = np.ascontiguousarray(axes if printed else axes / np.sqrt(variances))
        self._offset = means @ self._axes
        self._columns = np.ascontiguousarray(right_factor(points)) * (-0.5 / self.sigma**2)

    def __call__(self, scans: Floats, bulk: bool = False) -> Floats:
        """The components of `scans`. `bulk` is faster, but its last bits depend on the batch."""
        exponents = _product(left_factor(scans), self._columns, bulk)
        return _product(np.exp(exponents, out=exponents), self._axes, bulk) - self._offset


class Pca:
    """Linear principal components of `points`."""

    def __init__(self, points: Floats, n_components: int) -> None:
        centred = points - points.mean(axis=0)
        self._axes = np.ascontiguousarray(_leading_eigenpairs(centred.T @ centred, n_components)[1])
        self._offset = points.mean(axis=0) @ self._axes

    def __call__(self, scans: Floats, bulk: bool = False) -> Floats:
        return _product(scans, self._axes, bulk) - self._offset


def _median_distance(squares: Floats) -> float:
    apart = squares[squares > 1e-12]
    return float(np.sqrt(median(apart))) if len(apart) else 1.0


def _warn_if_degenerate(kernel: Floats, squares: Floats, sigma: float) -> None:
    apart = squares > 1e-12
    likeness_of_nearest = np.median(kernel.max(axis=1, where=apart, initial=0))
    if apart.any() and (likeness_of_nearest < 0.01 or kernel.min() > 1 - 1e-6):
        warnings.warn(
            f"the kernel is degenerate: at sigma {sigma:g} it finds "
            f"{'no two' if likeness_of_nearest < 0.01 else 'all'} RPs alike; "
            f"try a sigma near {2 * _median_distance(squares):.2g}",
            CollapseWarning,
            stacklevel=2,
        )


def _leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` eigenvalues and vectors, largest first, less those that are only rounding."""
    if len(matrix) > max(_MOST_SOLVED_EXACTLY, 3 * count):
        vectors, values, _ = randomized_svd(
            matrix.astype(np.float32), count, n_oversamples=16, n_iter=1, random_state=0
        )
    else:
        values, vectors = (part[..., ::-1][..., :count] for part in np.linalg.eigh(matrix))
    values = np.maximum(values, 1e-12, dtype=float)
    n_real = max(int((values > max(1e-6 * values[0], 1e-12)).sum()), 1)
    return values[:n_real], vectors[:, :n_real].astype(float)


def _product(rows: Floats, matrix: Floats, bulk: bool) -> Floats:
    """`rows @ matrix`; unless in `bulk`, row by row, so that the batch cannot matter."""
    if bulk:
        return rows @ matrix
    out = np.zeros((len(rows), matrix.shape[1]))
    _add_product(np.ascontiguousarray(rows), matrix, out)
    return out


@numba.njit(nogil=True, cache=True, fastmath={"contract"})
def _add_product(rows: Floats, matrix: Floats, out: Floats) -> None:
    for row in range(len(rows)):
        for inner in range(len(matrix)):
            value = rows[row, inner]
            if value != 0:
                for column in range(matrix.shape[1]):
                    out[row, column] += value * matrix[inner, column]
