"""The estimators of benchmarks/field.py find planted values, each among the other effects."""

import numpy as np
import pytest
from pytest import approx

import wallwave as ww
from benchmarks import _plan_estimators as by_plan
from benchmarks import _scan_estimators as by_scans
from benchmarks._scan_estimators import Visits
from simulator.scenario.conditions import FIELD

CORRIDOR = {
    "building": {
        "floors": [
            {
                "outline": {"rect": [0, 0, 90, 4]},
                "walls": [{"from": [x, 0], "to": [x, 4]} for x in range(15, 90, 15)],
            }
        ]
    },
    "access_points": {"count": 60, "layout": "random"},
    "survey": {"spacing_m": 1.5, "scans": 12},
}


def corridor(overrides=None):
    return ww.Simulation(ww.Scenario.from_data(CORRIDOR, overrides))


def test_noise_and_misses():
    visits = Visits.of(corridor().survey())
    rho = by_scans.noise_correlation(visits)
    found = by_scans.noise(visits, rho) | {"noise_correlation": rho}
    assert found == approx({key: FIELD[f"receiver.{key}"] for key in found}, rel=0.2)
    # Noise blurs the threshold, which widens the curve a little.
    detection = by_scans.detection(by_scans.miss_curve(visits))
    assert detection["detection_width_db"] == approx(FIELD["receiver.detection_width_db"], abs=2)
    assert detection["miss_share"] == approx(FIELD["receiver.miss_share"], abs=0.015)


@pytest.mark.parametrize("loss_db", [0, 8])
def test_the_body(loss_db):
    sims = (corridor({"receiver": {"body_loss_db": loss_db, "heading_deg": h}}) for h in (45, 225))
    points_m = corridor().survey_points()
    ways = (Visits.of(sim.scan_at(points_m, scans=6, visit=n)) for n, sim in enumerate(sims))
    assert by_scans.body_loss_db(*ways) == approx(loss_db, abs=1)


def test_the_phones():
    sims = [corridor({"receiver.device": {"name": f"{db}", "offset_db": db}}) for db in (-4, 1, 3)]
    parts = [Visits.of(s.scan_at(s.survey_points(), scans=3, visit=n)) for n, s in enumerate(sims)]
    visits = Visits(
        np.vstack([part.places_m for part in parts]),
        [rss for part in parts for rss in part.scans],
        np.concatenate([part.labels for part in parts]),
    )
    assert by_scans.phone_offsets_db(visits) == approx([-4, 1, 3], abs=0.5)


@pytest.mark.parametrize("ageing", [0, 0.6])
def test_ageing(ageing):
    sim = corridor({"changes.ageing": ageing, "survey.scans": 1})
    shadowing = sim.scenario.propagation.shadowing
    smooth_db2 = shadowing.sigma_db**2 * (1 - shadowing.local_share)
    found = by_scans.ageing(
        Visits.of(sim.survey()), Visits.of(sim.test()), smooth_db2, shadowing.decorrelation_m
    )
    assert found == approx(ageing, abs=0.15)


def test_the_link_budget():
    sim = corridor({"materials.drywall.loss_db": 12, "receiver.heading_deg": 0})
    links = by_plan.PlanLinks.of(corridor().scenario, sim.survey())
    budget, predicted_dbm = by_plan.budget(links)
    body_db, propagation = sim.scenario.receiver.body_loss_db, sim.scenario.propagation
    assert budget["system_loss_db"] == approx(propagation.system_loss_db, abs=1)
    assert budget["clutter_db_per_m"] == approx(propagation.clutter_db_per_m, abs=0.12)
    assert 0.4 < budget["wall_saturation_db"] / propagation.wall_saturation_db < 2.5
    scatter, shadowing = by_plan.scatter(links, predicted_dbm)[0], propagation.shadowing
    planted = {
        "antenna_sd_db": propagation.antenna_sd_db,
        "smooth_sd_db": shadowing.sigma_db * (1 - shadowing.local_share) ** 0.5,
        "decorrelation_m": shadowing.decorrelation_m,
        "nugget_sd_db": shadowing.sigma_db * shadowing.local_share**0.5,
        "body_loss_db": body_db,
    }
    assert {key: scatter[key] for key in planted} == approx(planted, rel=0.3)
