"""The folder that `claims` writes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.claims.figures import check_intervals
from wallwave.claims.findings import Findings
from wallwave.claims.redrawn import redrawn_picture
from wallwave.claims.rules import Claim
from wallwave.claims.tables import (
    baseline_table,
    exhibit_index,
    redrawn_table,
    replica_table,
    survey_tables,
    verdict_table,
)
from wallwave.display.page import Picture, Section, write_page
from wallwave.tables.export import write_table

_HOW_TO_READ = (
    "Each claim is split into checks. Most compare two methods on the same scans, by the change in "
    "mean error unless another figure is named. A check holds if its whole 95 % interval is where "
    "the claim puts it, and a claim if all its checks do. The size of a gain is shown, not judged.",
    'A claim "holds" if it does so as published and no condition contradicts it. Otherwise it '
    '"holds when" some conditions apply, if there are any under which it does. Failing that, it is '
    '"contradicted" if, as published, the whole interval of a check is outside the claim\'s range. '
    '"No difference found" is no refutation: the trials could not tell.',
    "A replica has the facts that its paper states; the rest is assumed. It is run with the "
    "printed constants, then with one thing changed: more scan noise, test phones whose gains "
    "differ by 6 dB (SD), or wallwave's default constants. Intervals are over trials there, and "
    "over test positions on a real survey.",
)
_REDRAWN = (
    "The papers' results are redrawn under their claims, from the same trials, with the printed "
    "constants. A curve uses every trial, and a map the first. A star is a number from the paper."
)


def write_claims_report(result: Findings, folder: Path, formats: Sequence[str]) -> None:
    write_table(result.table, folder / "findings.csv")
    sections = [Section("Verdicts", _HOW_TO_READ, [verdict_table(result), baseline_table(result)])]
    sections += [Section("Figures and tables", [_REDRAWN], [exhibit_index(result)])]
    sections += [_section(result, claim, folder) for claim in result.claims]
    sections += [_save_site(name, site, folder) for name, site in result.sites.items()]
    changes = [f"{key} = {value}" for key, value in result.overrides.items()]
    subtitle = "; ".join(
        [f"{result.trials} trials on the replicas, {result.conditions} conditions", *changes]
    )
    write_page(folder, "The papers' claims", subtitle, sections, formats)


def _save_site(name: str, site: Scenario, folder: Path) -> Section:
    (folder / f"{name}.yaml").write_text(site.to_yaml(), encoding="utf-8")
    caption = f"The first trial. {name}.yaml, beside this file, has every setting."
    plan = Picture.plan(name, caption, Simulation(site))
    return Section(site.name, [site.description], pictures=[plan])


def _section(result: Findings, claim: Claim, folder: Path) -> Section:
    tables, pictures = [], []
    for exhibit in (exhibit for exhibit in result.exhibits if exhibit.claim == claim.name):
        if (file := folder / exhibit.file).suffix == ".tex":
            tables.append(redrawn_table(result, exhibit))
            file.parent.mkdir(exist_ok=True)
            file.write_text(tables[-1].to_latex(), encoding="utf-8")
        else:
            pictures.append(redrawn_picture(result, exhibit, Simulation(result.sites[claim.site])))
    compared = [check for check in claim.checks if check.against]
    caption = "On the replica, with 95 % intervals. The claim puts each check in its shaded range."
    picture = Picture(claim.name, caption, partial(check_intervals, result, compared))
    troubles = {  # One failure or collapsed stage from each place where there was any.
        (f.survey, f.condition): f"{f.survey or claim.site}, {f.condition.name}: {f.trouble}."
        for f in result.findings
        if f.trouble and f.check in claim.checks
    }
    return Section(
        claim.name,
        [f"{claim.statement}. Verdict: {result.verdicts[claim.name]}."],
        [replica_table(result, claim), *survey_tables(result, [claim]), *tables],
        [picture, *pictures] if compared else pictures,
        list(troubles.values()),
    )
