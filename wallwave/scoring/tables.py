"""The tables of a run: each method's figures, and what its fitted stages are like."""

from collections.abc import Callable
from typing import Any

from wallwave.display.table import Table
from wallwave.scoring.metrics import WITHIN_M
from wallwave.scoring.scores import Scores


def _metres(value: float) -> str:
    return f"{value:.2f}"


def _percent(value: float) -> str:
    return f"{100 * value:.0f}"


def _milliseconds(value: float) -> str:
    return f"{1000 * value:,.0f}"


_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "mean_m": ("mean\n(m)", _metres),
    "mean_2d_m": ("2-D\n(m)", _metres),
    "median_m": ("median\n(m)", _metres),
    "p75_m": ("p75\n(m)", _metres),
    "p90_m": ("p90\n(m)", _metres),
    "p95_m": ("p95\n(m)", _metres),
    "ipin_m": ("IPIN\n(m)", _metres),
    "rmse_m": ("RMSE\n(m)", _metres),
    "above_optimum_m": ("gap\n(m)", _metres),
    **{f"within_{reach_m}m": (f"≤{reach_m} m\n(%)", _percent) for reach_m in WITHIN_M},
    "building_hit_rate": ("building\n(%)", _percent),
    "floor_hit_rate": ("floor\n(%)", _percent),
    "room_hit_rate": ("room\n(%)", _percent),
    "fit_s": ("fit\n(ms)", _milliseconds),
    "predict_s": ("predict\n(ms)", _milliseconds),
}


def score_table(result: Scores) -> Table:
    three_d = result.test.positions.shape[1] == 3
    measured = {key for row in result.metrics.values() for key in row}
    keys = [
        key
        for key in _COLUMNS
        if key in measured and (three_d or key not in ("mean_2d_m", "ipin_m"))
    ]
    rows = []
    for method, metrics in result.metrics.items():
        cells = [_COLUMNS[key][1](metrics[key]) if key in metrics else "" for key in keys]
        rows.append(
            [result.label(method), *(["failed", *cells[1:]] if "error" in metrics else cells)]
        )
    caption = (
        "Errors are 3-D, except the 2-D mean and the IPIN score." if three_d else "Errors are 2-D."
    )
    if "above_optimum_m" in keys:
        caption += " The gap is to the optimum, a reference that knows the true radio map."
    return Table(["method", *(_COLUMNS[key][0] for key in keys)], rows, caption)


def diagnostics_table(result: Scores) -> Table | None:
    found = {label: a.diagnostics for label, a in result.runs.items() if len(a.diagnostics) > 1}
    keys = dict.fromkeys(key for diagnostics in found.values() for key in diagnostics)
    rows = [
        [_words(key), *(_diagnostic(key, diagnostics.get(key)) for diagnostics in found.values())]
        for key in keys
    ]
    caption = "A hit rate is the share of test scans whose true place was among those searched."
    return Table(["", *found], rows, caption) if found else None


def _words(key: str) -> str:
    units = {"m": "(m)", "db": "(dB)", "dbm": "(dBm)"}
    names = {"ap": "AP", "aps": "APs", "rp": "RP", "rps": "RPs", "fcm": "FCM", "apc": "APC"}
    return " ".join((units | names).get(word, word) for word in key.split("_"))


def _diagnostic(key: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key.endswith("_rate") or "share" in key:
        return f"{100 * value:.0f} %"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
