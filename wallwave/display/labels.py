"""Scenario keys and scores in words, for axes and headers."""

import re

_UNITS = {"db": "dB", "dbm": "dBm", "m": "m", "ghz": "GHz", "deg": "degrees", "s": "s"}
_WORDS = {"ap": "AP", "aps": "APs", "rp": "RP", "rps": "RPs", "sd": "SD", "sigma": "SD"}
_WORDS |= {word: word.upper() for word in ("apc", "ble", "fcm", "ipin", "rmse")}
# Keys whose own words would not read well.
_KEYS = {
    "access_points.count": "number of APs",
    "neighbours.count": "number of neighbours' APs",
    "propagation.exponent": "path-loss exponent",
    "propagation.model": "propagation model",
    "propagation.clutter_db_per_m": "clutter loss (dB/m)",
    "receiver.noise_db": "scan noise (dB)",
    "receiver.height_m": "receiver height (m)",
    "receiver.miss_share": "share of readings missed",
    "survey.scans": "scans per survey point",
    "survey.share": "share of survey points kept",
    "survey.mislabelled.share": "share of survey points mislabelled",
    "survey.mislabelled.by_m": "error of a wrong label (m)",
    "test.scans": "scans per test point",
    "changes.remove_aps.share": "share of APs dead",
    "changes.move_aps.share": "share of APs moved",
    "changes.move_aps.by_m": "distance that APs move (m)",
    "changes.repower_aps.share": "share of APs with a new power",
    "changes.repower_aps.by_db": "change of AP power (dB)",
}


def words(name: str) -> str:
    """A name with underscores, as words and a unit: `rp_spacing_m` is "RP spacing (m)"."""
    *first, last = re.split("[._]", name)
    last = f"({_UNITS[last]})" if first and last in _UNITS else last
    return " ".join(_WORDS.get(word, word) for word in (*first, last))


def key_label(key: str) -> str:
    """What a sweep varies: `propagation.shadowing.sigma_db` is "shadowing SD (dB)"."""
    if key in _KEYS or " " in key:  # The stress suite's axes are words already.
        return _KEYS.get(key, key)
    key = re.sub(r"^(propagation|receiver|changes)\.|generate\.", "", key)
    return words(key.replace("access_points", "ap"))


def metric_label(metric: str) -> str:
    """A column of a summary: `p90_m` is "90th percentile of error (m)"."""
    for pattern, label in (
        (r"p(\d+)_m", r"\1th percentile of error (m)"),
        (r"(mean|median|max)_m", r"\1 error (m)"),
        (r"mean_2d_m", "mean 2-D error (m)"),
        (r"within_(\d+)m", r"share of fixes within \1 m"),
        (r"above_optimum_m", "mean error above the optimum's (m)"),
        (r"ipin_m", "IPIN score (m)"),
        (r"(fit|predict)_s", r"time to \1 (s)"),
    ):
        if match := re.fullmatch(pattern, metric):
            return match.expand(label)
    return words(metric)
