"""Twins of real sites, made from their training scans alone, against what was measured there."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import wallwave as ww
from benchmarks import _real_sets
from benchmarks._malls import mall_floor
from benchmarks.harness import Row, at_most, run_python

METHODS = ["wknn", "fcm-rdfl", "auto"]


def run():
    yield from public_surveys()
    yield from hcxy()
    yield from other_surveys()
    yield from stress_curves()
    yield from command()


def forecast(name, train, test, plan=None):
    """Yields rows. Returns the calibration, and by what factor it misses each method's error."""
    calibration = ww.calibrate(plan, train)
    real_m = ww.evaluate(train, test, METHODS).summary.mean_m[METHODS].to_numpy()
    # The self-check's figures for the twin are those of `run`.
    checked_m, twin_m = calibration.self_check.loc[[f"mean_m: {m}" for m in METHODS]].to_numpy().T
    for label, errors_m in (("real test", real_m), ("twin", twin_m), ("survey's CV", checked_m)):
        yield Row(f"{name}: {label}", _listed(errors_m))
    rms_db = calibration.held_out.rms_db
    yield at_most(
        "  held-out RMS, against distance alone",
        rms_db["calibrated"],
        round(rms_db["distance only"], 2),
        "dB",
    )
    return calibration, np.maximum(twin_m / real_m, real_m / twin_m)


def public_surveys():
    factors = []
    for name in _real_sets.REAL_SETS:
        factors.append((yield from forecast(name, *_real_sets.load(name)))[1])
    yield at_most("the eight surveys: mean factor of the forecasts", np.mean(factors), 1.35)
    yield at_most("  the worst, of any method", np.max(factors), 2.2)


def hcxy():
    plan, (train, test) = _real_sets.hcxy_plan(), _real_sets.load("HCXY")
    calibration, factors = yield from forecast("HCXY with its plan", train, test, plan)
    value = calibration.parameters.value
    yield at_most("  mean factor of the forecasts", factors.mean(), 1.25)
    yield at_most("  the worst", factors.max(), 1.25)
    yield at_most("  held-out RMS", calibration.held_out.rms_db["calibrated"], 7, "dB")
    yield Row("  exponent", f"{value.exponent:.2f}", "1.5 to 3.5", 1.5 <= value.exponent <= 3.5)
    yield at_most("  shadowing", value.sigma_db, 9, "dB")
    walls_only = plan.with_overrides({"access_points": {"count": 1}})
    for label, given in (("with the walls", walls_only), ("with no plan", None)):
        twin = ww.calibrate(given, train, validate=False).scenario
        found = (*twin.access_points, *(twin.neighbours or ()))
        found_m = {name: ap.at for ap in found for name in (ap.name, *ap.other_names)}
        gaps_m = [  # An AP that was not found is infinitely far off.
            np.hypot(*np.subtract(found_m.get(ap.name, np.inf), ap.at)) for ap in plan.access_points
        ]
        yield at_most(f"HCXY, hidden APs {label}: median distance", np.median(gaps_m), 4, "m")


def other_surveys():
    """Surveys that played no part in the model's design."""
    for name in ("DSI1", "HCXY", "UJIB1"):
        yield from forecast(f"{name}, halves swapped", *_real_sets.load(name)[::-1])
    for name in ("office", "school", "warehouse"):
        truth = ww.Simulation(ww.load_scenario(name, {"survey.scans": 5}))
        yield from forecast(f"the simulated {name}", truth.survey(), truth.test())
    with mall_floor("site1-F2") as folders:
        yield from forecast("a mall's walks", *ww.read_split(*folders))


def stress_curves():
    """DSI1's real scans and their twin, under the stresses that both can have."""
    (file,) = _real_sets.files("DSI1")
    twin = ww.calibrate(None, file, validate=False).scenario
    real, simulated = (
        ww.stress(site, ["wknn", "auto"], trials=3, optimum=False).summary for site in (file, twin)
    )
    for stress in ("scan noise", "device offset", "dead APs"):
        for method in ("wknn", "auto"):
            for label, table in (("real", real), ("twin", simulated)):
                errors_m = table.mean_m[(table.stress == stress) & (table.method == method)]
                yield Row(f"DSI1, {stress}, {method}: {label}", _listed(errors_m))


def command():
    with TemporaryDirectory() as folder:
        arguments = "calibrate", str(_real_sets.files("UJI1")[0]), "--out", str(Path(folder, "uji"))
        took_s, peak_gb, _ = run_python("-m", "wallwave", *arguments)
    yield at_most("UJI1: the whole command", took_s, 120, "s")
    yield at_most("  its memory", peak_gb, 4, "GB")


def _listed(errors_m):
    return " / ".join(f"{error_m:.2f}" for error_m in errors_m)
