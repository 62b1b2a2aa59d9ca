import numpy as np
import pytest
from scipy import optimize, stats

import wallwave as ww
from simulator.building.areas import grid_points
from simulator.sampling import numbered_points
from tests.support import NO_SHADOWING, bundled, released, simulation
from wallwave.scoring.optimum.likelihood import Levels, error_chances, reading_chances
from wallwave.scoring.optimum.optimum import _without_multipath, find_optimum
from wallwave.scoring.optimum.radios import RadioLikelihood, columns_by_radio

FIELD = {"conditions": "field"}


def assert_is_the_median(fix_m, cells_m, weight, rel):
    weight = weight / weight.sum()

    def risk_m(at_m):
        return weight @ np.linalg.norm(cells_m - at_m, axis=1)

    assert risk_m(fix_m) == pytest.approx(optimize.minimize(risk_m, weight @ cells_m).fun, rel=rel)


@pytest.mark.parametrize(
    "receiver",
    [
        {"noise_db": 3},
        {"fading": "rayleigh", "step_db": 2},
        {"fading": "rician", "detection_width_db": 4},
        {"outliers": {"share": 0.2, "sigma_db": 8}},
        {"miss_share": 0.3, "detection_width_db": 4},
    ],
)
def test_the_likelihood_matches_simulated_scans(receiver):
    mean_dbm = simulation().mean_rss([(9, 9)]).item()
    power = {"access_points.0.power_dbm": 20 - 90.05 - mean_dbm}
    sim = simulation(overrides={"receiver": receiver} | power)
    rss_dbm = sim.scan_at([(9, 9)], scans=100_000).rss[:, 0]
    readings_dbm, counts = np.unique(rss_dbm[~np.isnan(rss_dbm)], return_counts=True)

    settings, levels = sim.scenario.receiver, Levels(-130, 1000)
    errors = error_chances(settings, 1, settings.noise_db**2, levels.step_db)
    table = reading_chances(settings, errors, readings_dbm, levels)
    chances = table[:, levels.index(np.array([-90.05]))[0]]
    np.testing.assert_allclose(chances, np.r_[np.isnan(rss_dbm).sum(), counts] / 1e5, atol=0.004)


@pytest.mark.parametrize("offset_sd_db", [0, 3])
def test_it_equals_a_brute_force_posterior_median(offset_sd_db):
    overrides = NO_SHADOWING | {"test.points": 12, "changes.device.offset_sd_db": offset_sd_db}
    sim = bundled("distance", overrides)
    test, cells_m = sim.test(), grid_points(sim.building.floors[0].area, 0.25)
    noise = stats.multivariate_normal(cov=(4 + 1 / 12) * np.eye(3) + offset_sd_db**2)
    for rss_dbm, fix_m in zip(test.rss, find_optimum(sim, test, 0.25).fixes_m, strict=True):
        weight = noise.pdf(rss_dbm - sim.mean_rss(cells_m))
        assert_is_the_median(fix_m, cells_m, weight, rel=0.005)


@pytest.mark.parametrize(
    "overrides",
    [
        {"receiver.noise_db": 8, "survey.spacing_m": 1},
        {"receiver.fading": "rayleigh", "receiver.sensitivity_dbm": -50},
        {"changes.device": [{"offset_db": -8, "slope": 0.8}, {"offset_sd_db": 4}]},
        {"receiver.body_loss_db": 10, "receiver.heading_deg": 90, "changes.remove_aps": ["AP1"]},
        {"receiver.body_loss_db": 12},
        FIELD,
        FIELD | {"access_points.0.networks": 4, "changes.extra_noise_db": 6},
    ],
)
def test_no_method_beats_it(overrides):
    result = ww.run(released("two-rooms", overrides), ["wknn", "bayes", "kpca-apc-ml"])
    assert result.to_dict()["optimum"]["exact"]
    assert (result.summary["above_optimum_m"] > 0).all()


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (
            FIELD | {"survey": {"spacing_m": 0.5, "scans": 1}},
            "approximate, not a bound: it treats local multipath",
        ),
        (FIELD | {"propagation": {"model": "3gpp-inh-office"}}, "as strong on every link"),
        ({"receiver.noise_db": 0, "receiver.step_db": 0}, "too coarse"),
        ({"test.points": [[1, 1]]}, "left out: the test points are listed"),
    ],
)
def test_it_never_shows_a_false_bound(overrides, words):
    result = ww.run(released("two-rooms", overrides), ["wknn"])
    assert not result.to_dict()["optimum"]["exact"]
    assert any(words in remark for remark in result.remarks)


def test_the_names_of_a_radio_have_the_joint_chance_of_their_closed_form():
    """Two readings that share a Gaussian error are bivariate normal."""
    sim = simulation([{"at": [0, 0], "networks": 2}], {"receiver.noise_db": 3})
    levels, readings_dbm = Levels(-110, 180, 0.5), np.array([-64.0, -57.0])
    likelihood = RadioLikelihood.of(sim.scanner(), readings_dbm, levels, [16.0])
    log_chance, rows = likelihood.tabulate(np.array([[1, 2], [2, 1]]))
    normal = stats.multivariate_normal(cov=(9 + 1 / 12) * np.eye(2) + 16)
    expected = normal.logpdf(readings_dbm - levels.middles_dbm[:, None])
    near = expected > expected.max() - 8
    assert rows.tolist() == [[0], [0]]
    np.testing.assert_allclose(log_chance[0, 0, near], (expected - expected.max())[near], atol=0.01)


def test_a_copied_name_is_not_tied_to_the_other_names_of_its_radio():
    sim = simulation([{"at": [0, 0], "networks": 3}, {"at": [9, 9], "copies": "AP1"}])
    assert columns_by_radio(sim.networks()).tolist() == [[0, -1], [1, 2]]


def test_under_field_it_equals_a_brute_force_posterior_median():
    """Against a sum over random links, given the exact heading and offset."""
    aps = [{"at": [1, 1], "networks": 3}, {"at": [11, 2], "second_band": "ble"}, (5, 7), (10, 7)]
    overrides = {"test.points": 8, "receiver.sensitivity_dbm": -70, "changes.extra_noise_db": 1}
    sim = simulation(aps, FIELD | overrides, outline={"rect": [0, 0, 12, 8]})
    scanner, shadowing = sim.scanner("test"), sim.scenario.propagation.shadowing
    receiver, radio, share = scanner.settings, sim.networks().radio, shadowing.local_share
    smooth_db, local_db = (shadowing.sigma_db * np.sqrt([1 - share, share])).tolist()
    smooth = {"propagation.shadowing.sigma_db": smooth_db, "propagation.shadowing.local_share": 0}
    cells_m = grid_points(sim.building.floors[0].area, 0.4)
    mean_dbm = sim.variant(sim.scenario.with_overrides(smooth)).mean_rss(cells_m, phase="test")
    bearing_rad = np.angle((sim.ap_positions[:, :2] - cells_m[:, None]) @ [1, 1j])

    test = sim.test()
    spots = numbered_points(test.positions, np.zeros(8, dtype=int))
    offsets_db = scanner.offset_deviation(spots) * scanner.devices[0].offset_sd_db
    multipath, spread = stats.norm.ppf(stats.qmc.Sobol(2, seed=1).random(512)).T[..., None]
    above_db = np.arange(0.25, 90, 0.5)
    detected = (1 - receiver.miss_share) * -np.expm1(-above_db / receiver.detection_width_db)
    trial_dbm = np.arange(-120, -20, 2.0)
    fixes_m = find_optimum(sim, test, 0.4).fixes_m
    for rss_dbm, heading_rad, offset_db, fix_m in zip(
        test.rss, scanner.heading_rad(spots), offsets_db, fixes_m, strict=True
    ):
        level_dbm = mean_dbm + offset_db
        level_dbm += receiver.body_loss_db * np.cos(bearing_rad - heading_rad) / 2
        weight = np.ones(len(cells_m))
        for number in set(radio):
            noise_db = scanner.ap_noise_db[number] * np.exp(receiver.noise_spread * spread)
            sd_db, link_dbm, chance = np.hypot(noise_db, 1), trial_dbm + local_db * multipath, 1.0
            for reading_dbm in rss_dbm[radio == number]:
                if np.isnan(reading_dbm):
                    z = (above_db - 70 - link_dbm[..., None]) / sd_db[..., None]
                    chance *= 1 - 0.5 * np.exp(-(z**2) / 2) @ detected / sd_db / np.sqrt(2 * np.pi)
                else:
                    chance *= stats.norm.pdf(reading_dbm, link_dbm, sd_db)
            log_chance = np.log(np.maximum(chance.mean(axis=0), 1e-30))
            weight *= np.exp(np.interp(level_dbm[:, number], trial_dbm, log_chance))
        assert_is_the_median(fix_m, cells_m, weight, rel=0.01)


def test_its_map_is_the_true_one_less_the_multipath():
    sim = simulation([(0, 0), (5, 5)], FIELD)
    places = sim.places(np.random.default_rng(0).uniform(-20, 20, (4000, 2)))
    networks, shadowing = sim.networks("test"), sim.scenario.propagation.shadowing
    left_db = networks.mean_rss_dbm(*places) - _without_multipath(networks).mean_rss_dbm(*places)
    assert left_db.var() == pytest.approx(shadowing.sigma_db**2 * shadowing.local_share, rel=0.06)


def test_results_say_what_it_was_told():
    few = {"test.points": 30, "survey.scans": 3}
    result = ww.run("office", "wknn", overrides=few)
    optimum = result.to_dict()["optimum"]
    assert optimum["exact"] and optimum["told"] == ["heading", "phone_offset"]
    sentence = "told which way the user faces and the phone's offset"
    vary = {"receiver.body_loss_db": [0, 6]}
    swept = ww.sweep(ww.load_scenario("office", few), vary, "wknn", trials=2, workers=1)
    assert swept.to_dict()["optimum"]["told"] == optimum["told"]
    assert [sum(sentence in text for text in r.remarks) for r in (result, swept)] == [1, 1]
    ideal = ww.run(released("two-rooms", few | {"changes.device.offset_sd_db": 4}), "wknn")
    assert ideal.to_dict()["optimum"]["told"] == [] and not ideal.remarks


def test_each_scan_of_a_point_is_told_that_points_heading_and_offset():
    overrides = FIELD | {"test": {"points": 20, "scans": 3}, "receiver.repeat_share": 1}
    sim = simulation([(-15, -15), (15, -15), (0, 15)], overrides)
    once = sim.variant(sim.scenario.with_overrides({"test.scans": 1}))
    thrice_m, once_m = (find_optimum(each, each.test(), 1).fixes_m for each in (sim, once))
    np.testing.assert_allclose(thrice_m, once_m.repeat(3, axis=0), atol=1e-6)
