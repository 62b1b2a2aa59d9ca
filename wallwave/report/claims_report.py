"""The tables that `claims` prints, and the folder that it writes."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.arguments import FilePath
from wallwave.datasets.table_writing import write_table
from wallwave.experiments.claims.papers import AS_PUBLISHED, CONDITIONS, DEFAULT_CONSTANTS
from wallwave.experiments.claims.result import ClaimsResult, Finding
from wallwave.experiments.claims.rules import Check, Claim, Condition
from wallwave.output import new_results
from wallwave.plot import style
from wallwave.report.figures import plan_figure
from wallwave.report.page import Picture, Section, write_page
from wallwave.report.table import Table

_MARKS = {"holds": "Y", "contradicted": "N", "unclear": "?"}
_KEY = "Y holds, N is contradicted, ? is unclear: the 95 % interval straddles the claim's limit."
_METRICS = {
    "mean_m": ("", 1, "{:.2f}", " m"),
    "within_2m": (", within 2 m", 100, "{:.0f}", " %"),
    "within_3m": (", within 3 m", 100, "{:.0f}", " %"),
    "subarea_hit_rate": (", right", 100, "{:.1f}", " %"),
    "mean_aps_per_subarea": (", APs per subarea", 1, "{:.1f}", ""),
    "clusters": (", clusters", 1, "{:.1f}", ""),
}
"""Each metric's words, scale, format and unit."""
_HOW_TO_READ = (
    "Each claim is split into checks. Most compare two methods on the same scans, by the change in "
    "mean error unless another figure is named. A check holds if its whole 95 % interval is where "
    "the claim puts it, and a claim if all its checks do. The size of a gain is shown, not judged.",
    "A replica has the facts that its paper states; the rest is assumed. It is run with the "
    "printed constants, then with one thing changed: more scan noise, test phones whose gains "
    "differ by 6 dB (SD), or wallwave's default constants. Intervals are over trials there, and "
    "over test positions on a real survey.",
)


def verdict_table(result: ClaimsResult) -> Table:
    rows = []
    for claim in result.claims:
        by_condition = zip(*map(result.on_replica, claim.checks), strict=True)
        marks = ["".join(_MARKS[f.outcome] for f in findings) for findings in by_condition]
        rows.append([claim.name, claim.statement, result.verdicts[claim.name], *marks])
    headers = ["", "claim", "verdict", *("\n".join(c.name.rsplit(" ", 1)) for c in CONDITIONS)]
    caption = f"On the replicas, {result.trials} trials. One mark for each check: {_KEY}"
    return Table(headers, rows, caption, tuple(range(len(headers))))


def _replica_table(result: ClaimsResult, claim: Claim) -> Table:
    rows = []
    for check in claim.checks:
        findings = result.on_replica(check)
        figures = [check.paper, _means(findings[0]), *map(_cell, findings)]
        unbroken = [figure.replace(" ", "\N{NO-BREAK SPACE}") for figure in figures]
        rows.append([_title(check), *unbroken, result.verdict(check)])
    headers = ["check", "paper", "replica", *(c.name for c in CONDITIONS), "verdict"]
    return Table(headers, rows, text_columns=(0, len(headers) - 1))


def survey_tables(result: ClaimsResult, claims: Sequence[Claim]) -> list[Table]:
    """One with the printed constants and one with the defaults, if there were real surveys."""
    tables = (_survey_table(result, claims, c) for c in (AS_PUBLISHED, DEFAULT_CONSTANTS))
    return [table for table in tables if table.rows]


def _survey_table(result: ClaimsResult, claims: Sequence[Claim], condition: Condition) -> Table:
    names = list(dict.fromkeys(finding.survey for finding in result.findings if finding.survey))
    rows = []
    for claim in claims:
        for check in claim.checks:
            findings = result.on_surveys(check, condition)
            if cells := {f.survey: _cell(f).replace(" %", "") for f in findings}:
                rows.append([f"{claim.name} {_title(check)}", *(cells.get(n, "") for n in names)])
    constants = "printed" if condition.printed else "default"
    return Table(
        ["check", *names], rows, f"On real surveys, with the {constants} constants; in percent."
    )


def _title(check: Check) -> str:
    return " vs ".join(arm.label for arm in check.arms) + _METRICS[check.metric][0]


def _means(finding: Finding) -> str:
    _, scale, number, unit = _METRICS[finding.check.metric]
    return " / ".join(number.format(scale * mean) for mean in finding.means) + unit


def _cell(finding: Finding) -> str:
    mean, _, high = finding.estimate
    if math.isnan(high):
        return "no interval"
    _, scale, _, unit = _METRICS[finding.check.metric]
    scale, sign, unit = (1, "+", " %") if finding.check.against else (scale, "", unit)
    return (
        f"{scale * mean:{sign}z.1f} ± {scale * (high - mean):.1f}{unit} {_MARKS[finding.outcome]}"
    )


def _troubles(result: ClaimsResult, claim: Claim) -> list[str]:
    """A failure or a collapsed stage from each place where there was one."""
    return list(
        {
            (f.survey, f.condition): f"{f.survey or claim.site}, {f.condition.name}: {f.trouble}."
            for f in result.findings
            if f.trouble and f.check in claim.checks
        }.values()
    )


def save_claims(
    result: ClaimsResult, folder: FilePath | None, formats: Sequence[str], force: bool
) -> Path:
    with new_results("claims", folder, result.to_dict(), force=force) as (draft, final):
        write_table(result.table, draft / "findings.csv")
        sections = [Section("Verdicts", _HOW_TO_READ, [verdict_table(result)])]
        sections += [_section(result, claim) for claim in result.claims]
        sections += [_save_site(name, site, draft) for name, site in result.sites.items()]
        changes = [f"{key} = {value}" for key, value in result.overrides.items()]
        subtitle = "; ".join([f"{result.trials} trials on the replicas", *changes])
        write_page(draft, "The papers' claims", subtitle, sections, formats)
    return final


def _save_site(name: str, site: Scenario, folder: Path) -> Section:
    (folder / f"{name}.yaml").write_text(site.to_yaml(), encoding="utf-8")
    caption = f"The first trial. {name}.yaml, beside this file, has every setting."
    plan = Picture(name, caption, partial(plan_figure, Simulation(site)))
    return Section(site.name, [site.description], pictures=[plan])


def _section(result: ClaimsResult, claim: Claim) -> Section:
    compared = [check for check in claim.checks if check.against]
    caption = "On the replica, with 95 % intervals. The claim puts each check in its shaded range."
    picture = Picture(claim.name, caption, partial(_figure, result, compared))
    return Section(
        claim.name,
        [f"{claim.statement}. Verdict: {result.verdicts[claim.name]}."],
        [_replica_table(result, claim), *survey_tables(result, [claim])],
        [picture] if compared else [],
        _troubles(result, claim),
    )


def _figure(result: ClaimsResult, checks: Sequence[Check]) -> Figure:
    """A row for each check, and in it an interval for each condition."""
    figure = Figure((6.4, 1.1 + 0.55 * len(checks)), layout="constrained")
    ax, rows = figure.subplots(), np.arange(len(checks))
    looks = style.method_styles(condition.name for condition in CONDITIONS)
    estimates = np.array([[f.estimate for f in result.on_replica(check)] for check in checks])
    for column, (name, look) in enumerate(looks.items()):
        mean, low, _ = estimates[:, column].T
        at = rows + 0.17 * (column - (len(looks) - 1) / 2)
        ax.errorbar(mean, at, xerr=mean - low, fmt="o", ms=4, color=look["color"], label=name)
    ax.axvline(0, color="0.3", linewidth=0.8)
    limits = ax.get_xlim()
    least, most = np.clip([check.accepted for check in checks], *limits).T
    ax.barh(rows, most - least, 0.85, least, color="0.92", zorder=0)
    style.chart(ax, "change (%)", "")
    ax.grid(False)
    ax.set_yticks(rows, [_title(check).replace(" vs ", "\nvs ") for check in checks], fontsize=8.5)
    ax.set(xlim=limits, ylim=(len(checks) - 0.5, -0.5))
    figure.legend(loc="outside upper right", ncols=len(looks), frameon=False, fontsize=8.5)
    return figure
