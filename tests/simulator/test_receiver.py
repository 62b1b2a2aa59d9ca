"""Each random effect against its closed form, and the pairing of their draws."""

import numpy as np
import pytest
from scipy import stats

from simulator import simulation as simulation_module
from tests.support import IDEAL_RECEIVER, bundled, simulation


def errors_db(points=2000, scans=20, **receiver):
    """Readings less their means, as (points, scans)."""
    overrides = IDEAL_RECEIVER | {f"receiver.{key}": value for key, value in receiver.items()}
    test = simulation(overrides=overrides | {"test": {"points": points, "scans": scans}}).test(
        noise_free=True
    )
    return (test.rss - test.mean_rss).reshape(points, scans)


def test_an_ideal_receiver_reads_the_mean():
    assert not errors_db().any()


def test_noise_is_gaussian_and_fresh():
    noise_db = errors_db(noise_db=3)
    assert stats.kstest(noise_db.ravel() / 3, "norm").pvalue > 0.001
    np.testing.assert_allclose(np.corrcoef(noise_db.T), np.eye(20), atol=0.1)
    assert abs(np.corrcoef(noise_db[:-1].ravel(), noise_db[1:].ravel())[0, 1]) < 0.02


def test_correlated_noise_is_autoregressive():
    noise_db = errors_db(points=10_000, scans=5, noise_db=3, noise_correlation=0.7)
    np.testing.assert_allclose(np.corrcoef(noise_db.T)[0], 0.7 ** np.arange(5), atol=0.03)
    np.testing.assert_allclose(noise_db.std(axis=0), 3, rtol=0.03)


@pytest.mark.parametrize(
    ("fading", "k_db", "mean_db", "sd_db"),
    [("rayleigh", 7, -2.51, 5.57), ("rician", 3, -1.55, 4.38), ("rician", 10, -0.41, 2.00)],
)
def test_fading(fading, k_db, mean_db, sd_db):
    gain_db = errors_db(fading=fading, rician_k_db=k_db)
    assert gain_db.mean() == pytest.approx(mean_db, abs=0.08)
    assert gain_db.std() == pytest.approx(sd_db, rel=0.02)
    assert np.mean(10 ** (gain_db / 10)) == pytest.approx(1, abs=0.02)


def test_rounding_adds_a_twelfth_of_a_squared_step():
    assert errors_db(scans=1, points=20_000, step_db=2).var() == pytest.approx(4 / 12, rel=0.03)


def test_outliers():
    error_db = errors_db(outliers={"share": 0.1, "sigma_db": 12})
    assert np.mean(error_db != 0) == pytest.approx(0.1, abs=0.006)
    assert error_db[error_db != 0].std() == pytest.approx(12, rel=0.04)


def test_body_loss_is_a_cardioid():
    facing_east = IDEAL_RECEIVER | {"receiver.body_loss_db": 8, "receiver.heading_deg": 0}
    scans = simulation(overrides=facing_east).scan_at([(-5, 0), (0, 5), (5, 0)])
    np.testing.assert_allclose((scans.mean_rss - scans.rss)[:, 0], [0, 4, 8], atol=1e-9)
    any_heading_db = errors_db(points=20_000, scans=2, body_loss_db=8)
    assert any_heading_db.mean() == pytest.approx(-4, abs=0.08)
    assert any_heading_db.var() == pytest.approx(8**2 / 8, rel=0.03)
    np.testing.assert_array_equal(*any_heading_db.T)


def test_a_centred_body_turns_the_signal_but_costs_nothing_on_average():
    deviations_db = errors_db(points=20_000, scans=2, body_loss_db=8, body_centred=True)
    assert deviations_db.mean() == pytest.approx(0, abs=0.08)
    assert deviations_db.var() == pytest.approx(8**2 / 8, rel=0.03)


@pytest.mark.parametrize(("margin_db", "width_db"), [(-0.1, 0), (0.1, 0), (-1, 3), (1, 3), (6, 3)])
def test_misses_grow_near_the_floor(margin_db, width_db):
    floor_dbm = simulation().mean_rss([(9, 9)]).item() - margin_db
    receiver = {"noise_db": 0, "sensitivity_dbm": floor_dbm, "detection_width_db": width_db}
    scans = simulation(overrides={"receiver": receiver}).scan_at([(9, 9)], scans=20_000)
    expected = 1 if margin_db < 0 else np.exp(-margin_db / width_db) if width_db else 0
    assert scans.blind.mean() == pytest.approx(expected, abs=0.012)


def test_a_device_has_an_offset_and_a_slope_about_minus_65():
    device = {"changes.device": {"offset_db": -6, "slope": 0.9}}
    sim = simulation(overrides=IDEAL_RECEIVER | device)
    survey, test = sim.survey(noise_free=True), sim.test(noise_free=True)
    np.testing.assert_allclose(survey.rss, survey.mean_rss)
    np.testing.assert_allclose(test.rss, -65 + 0.9 * (test.mean_rss + 65) - 6)


def test_a_mix_of_devices():
    mix = [{"name": "a", "offset_db": 3, "share": 3}, {"name": "b", "offset_sd_db": 5}]
    overrides = IDEAL_RECEIVER | {"changes.device": mix, "test.points": 20_000}
    test = simulation([(0, 0), (5, 5)], overrides).test(noise_free=True)
    offsets_db, is_a = test.rss - test.mean_rss, test.device == "a"
    assert is_a.mean() == pytest.approx(0.75, abs=0.01)
    np.testing.assert_allclose(offsets_db[is_a], 3)
    np.testing.assert_allclose(*offsets_db.T)
    assert offsets_db[~is_a].std() == pytest.approx(5, rel=0.03)


EFFECTS = {
    "noise_db": 2,
    "fading": "rician",
    "body_loss_db": 5,
    "outliers": {"share": 0.2},
    "device": {"offset_sd_db": 4},
}


def test_switching_an_effect_on_leaves_the_others_as_they_were():
    alone_db = [errors_db(200, 5, **{key: value}) for key, value in EFFECTS.items()]
    together_db = errors_db(200, 5, **EFFECTS)
    np.testing.assert_allclose(together_db, sum(alone_db), atol=1e-9)
    with_misses_db = errors_db(200, 5, **EFFECTS, sensitivity_dbm=-60, detection_width_db=5)
    heard = ~np.isnan(with_misses_db)
    assert 0.1 < heard.mean() < 0.95
    np.testing.assert_array_equal(with_misses_db[heard], together_db[heard])


def test_a_level_only_scales_the_same_draws():
    np.testing.assert_allclose(errors_db(50, noise_db=6), 3 * errors_db(50, noise_db=2), atol=1e-9)
    np.testing.assert_array_equal(
        errors_db(50, 5, noise_db=2), errors_db(80, 9, noise_db=2)[:50, :5]
    )


def test_changing_one_ap_changes_no_other():
    whole = bundled("office")
    kept = [ap for ap in whole.access_points[::-1] if ap.name != "AP3"]
    fewer = bundled("office", {"access_points": kept, "access_points.AP5.at": [1, 1]})
    for before, after in ((whole.survey(), fewer.survey()), (whole.test(), fewer.test())):
        for name in set(after.ap_names) - {"AP5"}:
            columns = before.ap_names.index(name), after.ap_names.index(name)
            np.testing.assert_array_equal(before.rss[:, columns[0]], after.rss[:, columns[1]])


def test_the_survey_and_the_test_have_their_own_noise():
    sim = simulation(
        overrides={"survey.points": [[1, 1]], "test": {"points": [[1, 1]], "scans": 30}}
    )
    assert not np.array_equal(sim.survey().rss, sim.test().rss)


@pytest.mark.parametrize("phase", ["survey", "test"])
def test_chunk_size_never_matters(phase, monkeypatch):
    overrides = {"receiver.noise_correlation": 0.5, "receiver.fading": "rayleigh"}
    whole = getattr(bundled("mall", overrides), phase)(noise_free=True)
    monkeypatch.setattr(simulation_module, "_BATCH_LINKS", 9000)
    monkeypatch.setattr(simulation_module, "_CHUNK_READINGS", 7000)
    monkeypatch.setattr(simulation_module, "_BLOCK_READINGS", 900)
    chunked = getattr(bundled("mall", overrides), phase)(noise_free=True)
    for name in ("rss", "mean_rss", "positions", "room", "device"):
        np.testing.assert_array_equal(getattr(chunked, name), getattr(whole, name))


RANDOM_EFFECTS = {
    "noise": {"noise_db": 2},
    "fading": {"fading": "rayleigh"},
    "heading": {"body_loss_db": 6},
    "outliers": {"outliers": {"share": 0.5}},
    "device mix": {"device": [{"offset_db": -5}, {"offset_db": 5}]},
    "device offset": {"device": {"offset_sd_db": 4}},
}


@pytest.mark.parametrize("phase", ["survey", "test"])
@pytest.mark.parametrize("effect", RANDOM_EFFECTS)
def test_other_places_visits_and_listings_have_independent_draws(effect, phase):
    ideal = {"noise_db": 0, "step_db": 0, "sensitivity_dbm": -1000}
    counts = {"test.points": 1600, "survey": {"spacing_m": 1, "scans": 1}}
    sim = simulation(overrides={"receiver": ideal | RANDOM_EFFECTS[effect]} | counts)
    own = getattr(sim, phase)(noise_free=True)
    points_m = own.positions
    twice = sim.scan_at(np.vstack([points_m, points_m]), phase=phase)
    every = [
        own,
        twice.take(slice(1600)),
        twice.take(slice(1600, None)),
        sim.scan_at(points_m, phase=phase, visit=1),
        sim.scan_at(points_m + 0.001, phase=phase),
    ]
    correlation = np.corrcoef([(scans.rss - scans.mean_rss)[:, 0] for scans in every])
    np.testing.assert_allclose(correlation, np.eye(5), atol=4 / np.sqrt(1600))


def test_scans_at_a_place_do_not_depend_on_the_order_or_batch():
    receiver = {key: value for effect in RANDOM_EFFECTS.values() for key, value in effect.items()}
    sim = simulation(overrides={"receiver": receiver}, repeat=2)
    points_m = np.random.default_rng(0).uniform([-20, -20, 0], [20, 20, 6], (30, 3))
    together = sim.scan_at(points_m).rss
    np.testing.assert_array_equal(sim.scan_at(points_m[::-1]).rss[::-1], together)
    np.testing.assert_array_equal([sim.scan_at(p, scans=3).rss[0] for p in points_m], together)


def test_scan_at_takes_a_z_as_mean_rss_does():
    sim, points_m = simulation(repeat=2), [(1, 0, 0.2), (1, 0, 2.4), (1, 0, 5)]
    scans = sim.scan_at(points_m)
    np.testing.assert_array_equal(scans.mean_rss, sim.mean_rss(points_m))
    np.testing.assert_array_equal(scans.positions, points_m)


def test_every_query_defaults_to_the_day_of_the_survey():
    sim = simulation(overrides={"changes.repower_aps": {"share": 1, "by_db": -9}})
    before_dbm = sim.mean_rss((5, 5), phase="survey").item()
    assert sim.mean_rss((5, 5)).item() == sim.budget((5, 5)).rss_dbm.item() == before_dbm
    assert sim.scan_at((5, 5)).mean_rss.item() == sim.explain((5, 5))[0].rss_dbm == before_dbm
    assert sim.scan_at((5, 5), phase="test").mean_rss.item() == pytest.approx(before_dbm - 9)
