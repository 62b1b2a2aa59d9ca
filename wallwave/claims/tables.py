"""The tables of the papers' claims."""

import math
from collections.abc import Sequence

import numpy as np

from wallwave.claims.exhibits import PRINTED_ERRORS, PRINTED_TIMES, Exhibit
from wallwave.claims.findings import Finding, Findings
from wallwave.claims.papers import AS_PUBLISHED, CONDITIONS, DEFAULT_CONSTANTS, ERROR_M_BY_SIGMA
from wallwave.claims.rules import FEWEST_TRIALS, Arm, Check, Claim, Condition
from wallwave.display.table import Table
from wallwave.scoring.intervals import interval

_Redrawn = tuple[list[str], list[list[str]], str]
"""Headers, rows and a remark."""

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


def verdict_table(result: Findings) -> Table:
    rows = []
    for claim in result.claims:
        by_condition = zip(*map(result.on_replica, claim.checks), strict=True)
        marks = ["".join(_MARKS[f.outcome] for f in findings) for findings in by_condition]
        rows.append([claim.name, claim.statement, result.verdicts[claim.name], *marks])
    headers = ["", "claim", "verdict", *("\n".join(c.name.rsplit(" ", 1)) for c in CONDITIONS)]
    caption = f"On the replicas, {result.trials} trials. One mark for each check: {_KEY}"
    if result.trials < FEWEST_TRIALS:
        caption += f" With fewer than {FEWEST_TRIALS} trials, every check counts as unclear."
    return Table(headers, rows, caption, tuple(range(len(headers))))


def replica_table(result: Findings, claim: Claim) -> Table:
    rows = []
    for check in claim.checks:
        findings = result.on_replica(check)
        figures = [check.paper, _means(findings[0]), *map(_cell, findings)]
        unbroken = [figure.replace(" ", "\N{NO-BREAK SPACE}") for figure in figures]
        rows.append([check_title(check), *unbroken, result.verdict(check)])
    headers = ["check", "paper", "replica", *(c.name for c in CONDITIONS), "verdict"]
    return Table(headers, rows, text_columns=(0, len(headers) - 1))


def survey_tables(result: Findings, claims: Sequence[Claim]) -> list[Table]:
    """One with the printed constants and one with the defaults, if there were real surveys."""
    tables = (_survey_table(result, claims, c) for c in (AS_PUBLISHED, DEFAULT_CONSTANTS))
    return [table for table in tables if table.rows]


def _survey_table(result: Findings, claims: Sequence[Claim], condition: Condition) -> Table:
    names = list(dict.fromkeys(finding.survey for finding in result.findings if finding.survey))
    rows = []
    for claim in claims:
        for check in claim.checks:
            findings = result.on_surveys(check, condition)
            if cells := {f.survey: _cell(f).replace(" %", "") for f in findings}:
                rows.append(
                    [f"{claim.name} {check_title(check)}", *(cells.get(n, "") for n in names)]
                )
    constants = "printed" if condition.printed else "default"
    return Table(
        ["check", *names], rows, f"On real surveys, with the {constants} constants; in percent."
    )


def baseline_table(result: Findings) -> Table:
    rows = [
        [site, check_title(f.check), f.check.paper, _means(f)]
        for site, f in result.baselines.items()
    ]
    caption = "Each replica was made as hard as its paper's site by matching this one figure."
    return Table(["replica", "baseline", "paper", "here"], rows, caption, (0, 1))


def exhibit_index(result: Findings) -> Table:
    rows = [[e.name, e.title, e.claim, e.file] for e in result.exhibits]
    return Table(["in the paper", "shows", "claim", "redrawn in"], rows, "", (0, 1, 2, 3))


def redrawn_table(result: Findings, exhibit: Exhibit) -> Table:
    """A table of a paper, with its printed numbers beside the replica's."""
    tabulate = {"errors": _errors, "times": _times, "sigmas": _sigmas}[exhibit.kind]
    headers, rows, remark = tabulate(result, exhibit.arms)
    return Table(headers, rows, f"{exhibit.name}. {exhibit.title}. {remark}")


def _errors(result: Findings, arms: Sequence[Arm]) -> _Redrawn:
    rows = []
    for pair in zip(arms[::2], arms[1::2], strict=True):
        printed_m, printed_share = PRINTED_ERRORS[pair[0].label]
        means_m = [str(interval(result.per_trial(arm, "mean_m"))) for arm in pair]
        within = (result.errors_m(arm)[:, None] <= np.arange(1, 11) for arm in pair)
        shares = [f"{share:.2f}" for share in (printed_share, *map(np.mean, within))]
        rows.append([pair[0].label, f"{printed_m:.2f}", *means_m, *shares])
    sources = "paper", "here", "here, alone"
    headers = [f"{what}\n{who}" for what in ("mean error (m)", "mean CDF") for who in sources]
    remark = '"Alone" is without subareas and AP selection. The CDF is averaged at 1, 2 ... 10 m.'
    return ["method", *headers], rows, remark


def _times(result: Findings, arms: Sequence[Arm]) -> _Redrawn:
    rows = []
    for pair in zip(arms[::2], arms[1::2], strict=True):
        here_us = [1e6 * np.median(result.per_trial(arm, "fix_s")) for arm in pair]
        rows.append([pair[1].label])
        for before, after in (PRINTED_TIMES[pair[1].label], here_us):
            rows[-1] += [f"{before:.4g}", f"{after:.4g}", f"{100 * (1 - after / before):z.0f} %"]
    headers = [
        f"{what}\n{who}" for who in ("paper", "here") for what in ("before", "after", "saved")
    ]
    remark = (
        "The paper's times are in thousandths of a unit that it does not name. Ours are medians in "
        "microseconds. On so small a floor they are mostly overhead, and they vary from run to run."
    )
    return ["method", *headers], rows, remark


def _sigmas(result: Findings, arms: Sequence[Arm]) -> _Redrawn:
    rows = [
        [f"{sigma:g}", f"{printed_m:.2f}", str(interval(result.per_trial(arm, "mean_m")))]
        for arm, (sigma, printed_m) in zip(arms, ERROR_M_BY_SIGMA.items(), strict=True)
    ]
    headers = ["σ", "mean error (m)\npaper", "mean error (m)\nhere"]
    return headers, rows, "σ is for RSS scaled to [0, 1]."


def check_title(check: Check) -> str:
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
