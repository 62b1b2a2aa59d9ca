import numpy as np
import pytest
from numpy.testing import assert_allclose

from localization.registry import localizer

APS = np.array([[0.0, 0, 2.5], [20, 0, 2.5], [20, 10, 2.5], [0, 10, 2.5]])
GRID = np.array([[x, y] for x in range(1, 20, 2) for y in range(1, 10, 2)], dtype=float)


def test_centroid_weights_by_amplitude_and_skips_unplaced_aps():
    places = np.vstack([APS[:3], np.full(3, np.nan)])
    model = localizer("centroid", ap_positions=places).fit(np.full((50, 4), -50), GRID)
    fixes = model.predict([[-40, -60, np.nan, -20], [np.nan, np.nan, np.nan, -20]])
    assert_allclose(fixes, [[20 / 11, 0], [10, 5]])


def test_centroid_takes_the_height_of_a_surveyed_level():
    model = localizer("centroid", ap_positions=[[0, 0, 2], [0, 0, 5]])
    model.fit([[-40, -70], [-70, -40]], [[0, 0, 1.2], [0, 0, 4.2]])
    assert_allclose(model.predict([[-40, -70], [-70, -40]])[:, 2], [1.2, 4.2])


def test_multilateration_recovers_a_planted_law_and_planted_positions():
    def hear(points):
        return [-30, -35, -40, -33] - 27 * np.log10(
            np.linalg.norm(points[:, None] - APS[:, :2], axis=2)
        )

    truth = np.random.default_rng(0).uniform([1, 1], [19, 9], (30, 2))
    model = localizer("multilateration", ap_positions=APS).fit(hear(GRID), GRID)
    assert model.diagnostics(hear(truth), truth)["path_loss_exponent"] == pytest.approx(2.7)
    assert_allclose(model.predict(hear(truth)), truth, atol=1e-6)


@pytest.mark.parametrize(
    ("places", "message"),
    [(None, "needs ap_positions"), (APS[:3], r"shape \(4, 3\)"), (APS * np.nan, "no AP")],
)
def test_ap_positions_are_checked(places, message):
    with pytest.raises(ValueError, match=message):
        localizer("centroid", ap_positions=places).fit(np.full((50, 4), -50), GRID)
