"""Calibration against planted truth, a ray tracer, and a real building."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import wallwave as ww
from benchmarks import _real_sets
from benchmarks._plans import raytraced_office
from benchmarks.harness import Row, at_least, at_most

PLANTED_EXPONENT = 2.4
PLANTED_LOSSES_DB = {"drywall": 3.5, "brick": 7.0, "concrete": 9.0}
PLANTED = {
    "propagation": {
        "exponent": PLANTED_EXPONENT,
        "shadowing": {"sigma_db": 3, "decorrelation_m": 3},
    },
    "receiver": {"noise_db": 3, "sensitivity_dbm": -75},
    "materials": {name: {"loss_db": loss_db} for name, loss_db in PLANTED_LOSSES_DB.items()},
}
TRUTH = {"exponent": PLANTED_EXPONENT, "sigma_db": 3, "decorrelation_m": 3, "noise_db": 3}
TRUTH |= {f"loss_db: {name}": loss_db for name, loss_db in PLANTED_LOSSES_DB.items()}
FIELD_RECEIVER = {"noise_db": 3.5, "noise_spread": 0.3, "noise_correlation": 0.5}
FIELD_RECEIVER |= {"body_loss_db": 8, "miss_share": 0.1, "repeat_share": 0.2}
FIELD_PLANTED = {
    "propagation.exponent": PLANTED_EXPONENT,
    "materials": PLANTED["materials"],
    "receiver": FIELD_RECEIVER,
}
FIELD_TRUTH = {"exponent": PLANTED_EXPONENT} | FIELD_RECEIVER
FIELD_TRUTH |= {f"loss_db: {name}": loss_db for name, loss_db in PLANTED_LOSSES_DB.items()}
DRAWS = 10
JITTERS_M = (0, 0.001, 0.01, 0.05)


def run() -> Iterator[Row]:
    yield from recovery()
    yield from coverage(surveys())
    yield from field_recovery()
    yield from ray_traced()
    yield from real_building()


def plain_office(overrides):
    """The bundled office with its own APs alone, each with one radio and one name."""
    one_name = {"access_points.*.second_band": None, "access_points.*.networks": 1}
    return ww.load_scenario("office", one_name | {"neighbours": None} | overrides)


def field_recovery():
    """The bundled office as it is, with the plan's values for priors and other ones planted."""
    office = ww.load_scenario("office", {"survey.scans": 10})
    planted = office.with_overrides(FIELD_PLANTED)
    fits = [
        ww.calibrate(
            ww.Simulation(office, trial), ww.Simulation(planted, trial).survey(), validate=False
        ).parameters
        for trial in range(1, 3 * DRAWS + 1)
    ]
    held = []
    for name, truth in FIELD_TRUTH.items():
        rows = [fit.loc[name if name in fit.index else f"{name} at 2.4 GHz"] for fit in fits]
        values = [row.value for row in rows]
        yield Row(
            f"field: {name}, planted {truth:g}", f"{np.mean(values):.2f} ± {np.std(values):.2f}"
        )
        held += [row.low <= truth <= row.high for row in rows if not np.isnan(row.low)]
    yield at_least("field: 95 % intervals that hold", 100 * np.mean(held), 90, "%")


def planted_fits(trials, overrides, jitter_m=0.0):
    """The office's own values are the priors. Each trial has new shadowing, noise and jitter."""
    office = plain_office({"conditions": "ideal"} | overrides)
    for trial in range(trials):
        scans = ww.Simulation(office.with_overrides(PLANTED), trial).survey()
        errors_m = np.random.default_rng(trial).normal(0, jitter_m, scans.positions.shape)
        scans = replace(scans, positions=scans.positions + errors_m)
        yield ww.calibrate(office, scans, validate=False).parameters


def slow_walk_m(step_m=0.05):
    """A scan every `step_m` along a 100 m wave that runs through the office and its walls."""
    x_m = np.linspace(1, 39, 10_000)
    y_m = 10 + 8.5 * np.sin(x_m / 2.3)
    walked_m = np.append(0, np.hypot(np.diff(x_m), np.diff(y_m)).cumsum())
    steps_m = np.arange(0, walked_m[-1], step_m)
    return np.column_stack([np.interp(steps_m, walked_m, axis) for axis in (x_m, y_m)]).tolist()


def recovery():
    fits = list(planted_fits(DRAWS, {"survey.scans": 10}))
    errors = {name: [abs(f.value[name] - truth) for f in fits] for name, truth in TRUTH.items()}
    worst_wall_db = np.max([errors[f"loss_db: {name}"] for name in PLANTED_LOSSES_DB], axis=0)
    yield at_most("planted: mean error of the exponent", np.mean(errors["exponent"]), 0.1)
    yield Row("  the worst draw", f"{max(errors['exponent']):.3f}")
    yield at_most("planted: mean error of the worst of 3 walls", worst_wall_db.mean(), 0.5, "dB")
    yield Row("  the worst draw", f"{worst_wall_db.max():.2f} dB")


def surveys():
    """A label, the survey, the number of draws and the jitter in metres."""
    return [
        *(("30 points x 30", {"share": 0.15}, 60, jitter_m) for jitter_m in JITTERS_M),
        *(("200 points x 1", {"scans": 1}, 20, jitter_m) for jitter_m in JITTERS_M),
        ("slow walk", {"points": slow_walk_m(), "scans": 1}, 20, 0.01),
        ("0.25 m grid x 1", {"spacing_m": 0.25, "scans": 1}, 20, 0),
    ]


def coverage(cases):
    truth = TRUTH | {"power_dbm: AP1": 20}
    for label, survey, draws, jitter_m in cases:
        held = [
            [fit.low[name] <= value <= fit.high[name] for name, value in truth.items()]
            for fit in planted_fits(draws, {"survey": survey}, jitter_m)
        ]
        name = f"{label}, {jitter_m * 1000:g} mm of jitter: 95 % intervals that hold"
        yield at_least(name, 100 * np.mean(held), 90, "%")
        shares = dict(zip(truth, 100 * np.mean(held, axis=0), strict=True))
        worst = min(shares, key=shares.get)
        yield Row("  the least of them", f"{shares[worst]:.0f} % ({worst})")


def ray_traced():
    scenario, cells = raytraced_office()
    no_shadowing = {"propagation.shadowing.sigma_db": 0}
    errors_db = []
    for draw in range(DRAWS):
        used, rest = np.split(
            np.random.default_rng(draw).permutation(len(cells)), [len(cells) // 100]
        )
        fitted = ww.calibrate(scenario, cells.take(used), validate=False).scenario
        models = (
            scenario.with_overrides(no_shadowing),
            fitted.with_overrides(no_shadowing),
            fitted,
        )
        predicted = [ww.Simulation(model).mean_rss(cells.positions[rest]) for model in models]
        errors_db.append([np.sqrt(np.mean((rss - cells.rss[rest]) ** 2)) for rss in predicted])
    given_db, plain_db, conditioned_db = np.transpose(errors_db)
    yield Row("ray tracer: RMS error as given", f"{given_db.mean():.2f} dB")
    yield at_most("ray tracer: calibrated on 1 % of the cells", plain_db.mean(), 2.5, "dB")
    yield Row("  the worst draw", f"{plain_db.max():.2f} dB")
    yield Row("  conditioned", f"{conditioned_db.mean():.2f} dB")


def real_building():
    """HCXY (Bi et al. 2022): 19 of the 379 reference points, and the real test scans.

    The simulated survey stands on the real survey's points, which cover only the corridors.
    """
    scenario = _real_sets.hcxy_plan().with_overrides({"survey.scans": 10})
    survey, test = _real_sets.load("HCXY")
    points_m, point_of_scan = np.unique(survey.positions, axis=0, return_inverse=True)

    def error_m(method, train):
        columns = [train.ap_names.index(name) for name in test.ap_names]
        model = ww.localizer(method).fit(train.rss[:, columns], train.positions)
        return -model.score(test.rss, test.positions)

    errors_m = []
    for draw in range(DRAWS):
        chosen = np.random.default_rng(draw).choice(len(points_m), 19, replace=False)
        few = survey.take(np.isin(point_of_scan, chosen))
        sim = ww.Simulation(ww.calibrate(scenario, few, validate=False).scenario)
        simulated = sim.scan_at(points_m, scans=10, phase="survey")
        errors = [error_m(m, train) for train in (simulated, few) for m in ("auto", "wknn")]
        errors_m.append([*errors, error_m("auto", sim.survey())])
    auto_m, wknn_m, auto_alone_m, wknn_alone_m, everywhere_m = np.mean(errors_m, axis=0)
    yield at_most("HCXY: auto on the simulated survey", auto_m, 2.4, "m")
    yield at_most("  as a share of wknn on the 19 points", auto_m / wknn_alone_m, 0.5)
    yield Row("  the worst draw", f"{np.max(errors_m, axis=0)[0]:.2f} m")
    yield at_most("  with no list of the corridor's points", everywhere_m, 3.4, "m")
    yield Row("HCXY: wknn on the simulated survey", f"{wknn_m:.2f} m")
    yield Row("HCXY: auto on the 19 points", f"{auto_alone_m:.2f} m")
    yield Row("HCXY: wknn on the 19 points", f"{wknn_alone_m:.2f} m")
