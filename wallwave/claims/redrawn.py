"""The papers' figures, drawn in their form from the trials on the replicas."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from scipy.spatial import KDTree

from localization.base import CollapseWarning
from localization.geometry import group_means
from localization.places import reference_points
from simulator.arrays import Floats
from simulator.simulation import Simulation
from wallwave.claims.exhibits import PRINTED_ERRORS, Exhibit
from wallwave.claims.findings import Findings
from wallwave.claims.rules import Arm
from wallwave.claims.trials import method_of
from wallwave.display import drawing, labels, style
from wallwave.display.page import Picture
from wallwave.scoring.intervals import interval

_NOT_HEARD_DBM = -100
_STAR: style.Look = {"marker": "*", "ms": 12, "ls": "", "mec": style.INK, "mew": 0.6, "zorder": 5}
_X_LABELS = {"n_aps": "APs kept", "n_components": "components", "sigma": "kernel width σ"}


def redrawn_picture(result: Findings, exhibit: Exhibit, sim: Simulation) -> Picture:
    """`sim` is the first trial of the replica."""
    drawers = {"cdf": _cdf, "curve": _curve, "row": _row, "kept": _kept}
    maps = {"groups": _groups, "picks": _picks}
    draw = partial((drawers | maps).get(exhibit.kind, _fingerprints), result, exhibit, sim)
    caption = f"{exhibit.name}. {exhibit.title}."
    caption += f" In the paper: {exhibit.paper}." if exhibit.paper else ""
    if exhibit.kind in maps:
        return Picture.maps(exhibit.name, caption, sim.building.bounds_m, draw)
    return Picture.chart(exhibit.name, caption, draw)


def _cdf(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    entries: dict[str, Artist] = {}
    reach_m = np.linspace(0, 12 if exhibit.name.startswith("A") else 8, 241)
    for arm, look in zip(exhibit.arms, _looks(exhibit).values(), strict=True):
        errors_m = np.sort(result.errors_m(arm))
        shares = errors_m.searchsorted(reach_m, side="right") / max(len(errors_m), 1)
        label = f"{arm.label}: mean {interval(result.per_trial(arm, 'mean_m')).mean:.2f} m"
        if exhibit.claim == "A4":
            label += f" (paper {PRINTED_ERRORS[arm.label][0]:.2f})"
        (entries[label],) = ax.plot(reach_m, shares, linewidth=1.6, **look)
    style.chart(ax, "error (m)", "fixes within that error")
    ax.set(xlim=(0, reach_m[-1]), ylim=(0, 1.005))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(ax, entries | _printed_points(exhibit, ax), loc="lower right")


def _curve(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    entries: dict[str, Artist] = {}
    for label, look in _looks(exhibit, markers=True).items():
        arms = [arm for arm in exhibit.arms if arm.label == label]
        x = [{**arm.parameters, **arm.overrides}[exhibit.varied] for arm in arms]
        mean, low, high = np.array([interval(result.per_trial(a, exhibit.metric)) for a in arms]).T
        (entries[label],) = ax.plot(x, mean, linewidth=1.6, ms=5, **look)
        ax.fill_between(x, low, high, color=look["color"], alpha=0.2, linewidth=0)
        ax.set_xticks(x)
    x_label = _X_LABELS.get(exhibit.varied) or labels.key_label(exhibit.varied)
    style.chart(ax, x_label, labels.metric_label(exhibit.metric))
    style.legend(ax, entries | _printed_points(exhibit, ax))
    ax.set_ylim(0, 1.05 * ax.get_ylim()[1])


def _looks(exhibit: Exhibit, markers: bool = False) -> dict[str, style.Look]:
    return style.method_styles(dict.fromkeys(arm.label for arm in exhibit.arms), markers=markers)


def _printed_points(exhibit: Exhibit, ax: Axes) -> dict[str, Artist]:
    entries: dict[str, Artist] = {}
    for label, look in _looks(exhibit).items():
        if points := exhibit.points.get(label):
            x, y = zip(*points.items(), strict=True)
            (entries[f"paper: {label}"],) = ax.plot(x, y, mfc=look["color"], **_STAR)
    return entries


def _row(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    places_m, means_dbm = _radio_map(sim)
    row = np.flatnonzero(places_m[:, 1] == places_m[:, 1].min())
    row = row[places_m[row, 0].argsort()]
    looks = style.method_styles(sim.ap_names[: sim.own_ap_count], markers=True)
    entries = {
        name: ax.plot(places_m[row, 0], means_dbm[row, ap], ms=4, **look)[0]
        for ap, (name, look) in enumerate(looks.items())
    }
    style.chart(ax, "x (m)", "RSS (dBm)")
    style.legend_beside(ax, entries)


def _fingerprints(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    """The RSS of every AP at a few places."""
    test = sim.test()
    places_m, dbm, count = test.positions, np.nan_to_num(test.rss, nan=_NOT_HEARD_DBM), 4
    if exhibit.kind == "rps":
        (places_m, dbm), count = _radio_map(sim), 5
    rows = np.arange(len(dbm))
    if exhibit.kind == "together":
        subareas = _true_subareas(_fitted(exhibit.arms[0], sim), places_m)
        rows = rows[subareas == np.bincount(subareas).argmax()]
    rows = np.random.default_rng(0).permutation(rows)[:count]
    names = [f"at ({x_m:.0f}, {y_m:.0f}) m" for x_m, y_m in places_m[rows, :2]]
    entries, looks = {}, style.method_styles(names, markers=True)
    for row, name in zip(rows, names, strict=True):
        aps = np.flatnonzero(dbm[row] > _NOT_HEARD_DBM)
        look: style.Look = looks[name] | {"linestyle": ""}
        ax.vlines(aps + 1, _NOT_HEARD_DBM, dbm[row, aps], look["color"], linewidth=0.6)
        (entries[name],) = ax.plot(aps + 1, dbm[row, aps], ms=5, **look)
    style.chart(ax, "AP number", "RSS (dBm)")
    ax.set(xlim=(0, dbm.shape[1] + 1), ylim=(_NOT_HEARD_DBM, dbm[rows].max() + 5))
    style.legend(ax, entries, loc="upper right")


def _kept(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    counts = _fitted(exhibit.arms[0], sim).kept_aps_.sum(axis=1)
    mean = interval(result.per_trial(exhibit.arms[0], "mean_aps_per_subarea")).mean
    numbers = np.arange(1, len(counts) + 1)
    entries = {
        "first trial": ax.bar(numbers, counts, 0.7, color=style.BLUE)[0],
        f"mean of all trials: {mean:.1f}": ax.axhline(mean, color=style.INK),
        "paper: 4 to 7": ax.axhspan(4, 7, color=style.ORANGE, alpha=0.2, linewidth=0, zorder=0),
        "paper's mean: 5.6": ax.axhline(5.6, color=style.ORANGE, linestyle="--"),
    }
    style.chart(ax, "subarea", "APs kept")
    ax.set(xticks=numbers, ylim=(0, max(counts.max(), 7) + 2))
    style.legend(ax, entries, loc="upper left", ncols=2)


def _groups(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    """Each RP in its group's colour. Of a cluster, only the exemplar has the number."""
    model = _fitted(exhibit.arms[0], sim)
    (x_m, y_m), groups, kind = model.rp_positions_.T[:2], model.rp_labels_, model.partition_name
    _plan(sim, ax)
    colours = 0.3 + 0.7 * colormaps["tab20"](groups % 20)  # Paler, so that the numbers show.
    ax.scatter(x_m, y_m, 28, colours, zorder=3)
    named = model.clusters_.exemplars if kind == "clusters" else np.arange(len(groups))
    ax.scatter(x_m[named], y_m[named], 110, colours[named], ec=style.INK, lw=0.4, zorder=4)
    text: style.Look = {"fontsize": 6.5, "ha": "center", "va": "center_baseline", "zorder": 5}
    for rp in named:
        ax.text(x_m[rp], y_m[rp], str(groups[rp] + 1), **text)
    mean = interval(result.per_trial(exhibit.arms[0], kind)).mean
    style.title(ax, f"{groups.max() + 1} {kind} in the first trial, and {mean:.1f} on average")


def _picks(result: Findings, exhibit: Exhibit, sim: Simulation, *, ax: Axes) -> None:
    test, counts = sim.test(), []
    _plan(sim, ax)
    entries = {"test point": ax.plot(*test.positions[:, :2].T, ".", color=style.INK, ms=4)[0]}
    for arm, marker, colour in zip(exhibit.arms, "ox", (style.ORANGE, style.BLUE), strict=True):
        model = _fitted(arm, sim)
        own_subarea = model.rp_labels_ == _true_subareas(model, test.positions)[:, None]
        wrong_m = test.positions[~(model.candidates(test.rss) & own_subarea).any(axis=1), :2]
        look: style.Look = {"color": colour, "mfc": "none", "ms": 8, "mew": 1.3}
        (entries[f"{len(wrong_m)} wrong {arm.label}"],) = ax.plot(*wrong_m.T, marker, **look)
        right = interval(result.per_trial(arm, "subarea_hit_rate")).mean
        counts.append(f"{100 * right:.0f} % {arm.label}")
    ax.set_ylim(top=1.15 * ax.get_ylim()[1])  # Room for the legend.
    style.legend(ax, entries, loc="upper center", ncols=3, columnspacing=1, handletextpad=0)
    style.title(ax, f"Right in all trials: {', '.join(counts)}")


def _plan(sim: Simulation, ax: Axes) -> None:
    floor = sim.building.floors[0]
    drawing.draw_area(ax, floor.area)
    drawing.draw_walls(ax, floor, style.GREY)
    drawing.map_axes(ax, drawing.floor_corners_m(floor))


def _radio_map(sim: Simulation) -> tuple[Floats, Floats]:
    """The RPs' positions, and their mean RSS in dBm."""
    survey = sim.survey()
    places_m, rp = reference_points(survey.positions)
    return places_m.round(3), group_means(np.nan_to_num(survey.rss, nan=_NOT_HEARD_DBM), rp)


def _fitted(arm: Arm, sim: Simulation) -> Any:
    survey = sim.survey()
    with warnings.catch_warnings(action="ignore", category=CollapseWarning):  # The report lists it.
        return method_of(arm, printed=True).fresh().fit(survey.rss, survey.positions)


def _true_subareas(model: Any, places_m: Floats) -> Any:
    """The subarea of the RP that is nearest to each place."""
    return model.rp_labels_[KDTree(model.rp_positions_).query(places_m)[1]]
