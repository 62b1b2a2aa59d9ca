"""The replicas' baselines, the claims on them and on real surveys, and A3's saving of time."""

import warnings
from functools import partial

import wallwave as ww
from benchmarks._real_sets import REAL_SETS, load
from benchmarks.harness import Row, best_time_s
from wallwave.claims.papers import CLAIMS
from wallwave.claims.trials import method_of


def run():
    yield from _time_saved()
    result = ww.claims(surveys={name: load(name) for name in REAL_SETS})
    for site, found in result.baselines.items():
        name, goal = f"{site}: {found.check.arm.label}", f"{found.check.paper} ± 15 %"
        yield Row(name, f"{found.estimate.mean:.3f}", goal, found.outcome == "holds")
    yield from (Row(*each) for each in result.verdicts.items())
    real = result.table[result.table.site.isin(REAL_SETS)]
    checks = real.groupby(["claim", "arm", "against", "metric", "condition"], sort=False)
    for (claim, arm, against, metric, condition), rows in checks:
        held = " ".join(rows.site[rows.outcome == "holds"]) or "none"
        contradicted = (rows.outcome == "contradicted").sum()
        found = f"median {rows.estimate.median():+.2f}; contradicted on {contradicted}"
        name = f"{claim} {arm} / {against or '-'}, {metric}, {condition}"
        yield Row(name, f"{found}; holds on {held}")


def _time_saved():
    sim = ww.Simulation(ww.load_scenario("site-a", overrides={"test.points": 20_000}))
    survey, test = sim.survey(), sim.test()
    for check in CLAIMS[0].checks:
        times_s = []
        for select_aps in (False, True):
            model = method_of(check.arm.but("", select_aps=select_aps), printed=True).fresh()
            with warnings.catch_warnings(action="ignore", category=ww.CollapseWarning):
                model.fit(survey.rss, survey.positions)
            times_s.append(best_time_s(partial(model.predict, test.rss), repeats=15)[0])
        saved = 100 * (1 - times_s[1] / times_s[0])
        yield Row(f"A3 {check.arm.label}, time saved by AP selection", f"{saved:.0f} %")
