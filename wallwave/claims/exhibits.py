"""The papers' results figures and tables: what each shows, and the numbers that the text gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from wallwave.claims import papers
from wallwave.claims.papers import FULL, MAX_MEAN, ML, RDFL
from wallwave.claims.rules import Arm

Kind = Literal[
    "cdf", "curve", "row", "rps", "apart", "together", "groups", "kept", "picks",  # figures
    "errors", "times", "sigmas",  # tables
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A figure or table of a paper. It is redrawn from the trials of its claim."""

    name: str
    claim: str
    kind: Kind
    title: str
    arms: Sequence[Arm] = ()
    paper: str = ""
    """The paper's numbers, in words."""
    points: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    """Those that can be drawn, as {x: y}, by the label of their arm."""
    varied: str = ""
    """For a curve, the parameter or scenario key along x. Arms with one label make one curve."""
    metric: str = "mean_m"

    @property
    def file(self) -> str:
        """Its path in the report's folder: "A Fig. 8" is figures/a-fig-8.png."""
        stem = self.name.lower().replace(".", "").replace(" ", "-")
        return f"tables/{stem}.tex" if "Table" in self.name else f"figures/{stem}.png"


PRINTED_ERRORS = {
    "KNN": (3.78, 0.67),
    "fuzzy": (3.04, 0.72),
    "FTM-KNN": (2.70, 0.76),
    "RDFL": (2.58, 0.77),
    "Bayes": (5.21, 0.75),
    "FTM-Bayes": (5.03, 0.72),
}
"""Paper A's Table 6: the mean error in metres, and the average of the error's CDF."""
PRINTED_TIMES = {"KNN": (0.2117, 0.1672), "fuzzy": (0.2606, 0.2075), "Bayes": (0.3461, 0.2995)}
"""Paper A's Table 3, in thousandths of a unit that it does not name: before and after selection."""

_ALONE = {"KNN": papers.KNN, "fuzzy": papers.FUZZY, "Bayes": papers.BAYES}
_DIVIDED = {name: arm.but(f"{name} in subareas", subareas=True) for name, arm in _ALONE.items()}
_STAGED = {name: arm.but(name, **papers.STAGES) for name, arm in _ALONE.items()}
_SELECTED = {name: arm.but(f"{name} in subareas, APs selected") for name, arm in _STAGED.items()}
_STAGED |= {f"FTM-{n}": _STAGED[n].but(f"FTM-{n}", representation="ftm") for n in ("KNN", "Bayes")}
_STAGED["RDFL"] = RDFL


def _staged(*names: str) -> list[Arm]:
    return [_STAGED[name] for name in names]


def _staged_and_alone(*names: str) -> list[Arm]:
    """The paper does not say whether its tables' methods ran behind the stages, so both are run."""
    alone = {"subareas": False, "select_aps": False}
    return [one for arm in _staged(*names) for one in (arm, arm.but(arm.label, **alone))]


_WITHIN_1_M = {"KNN in subareas": {1.0: 0.14}, "KNN alone": {1.0: 0.08}}
_PICKERS = [RDFL.but("by distance"), RDFL.but("by cosine", subarea_matching="cosine")]
_STABLE_ML, _MAX_MEAN_ML = ML.but("ML, stable APs"), papers.BASELINES["site-b"].arm
_SIGMAS = [FULL.but("KPCA-APC-ML", sigma=sigma) for sigma in papers.ERROR_M_BY_SIGMA]
_PRINTED_SIGMAS = {"KPCA-APC-ML": papers.ERROR_M_BY_SIGMA}
_BY_COUNT = [
    arm.but(label, n_aps=count)
    for label, arm in (("ML, stable APs", _STABLE_ML), ("ML, APs by MaxMean", _MAX_MEAN_ML))
    for count in (4, 8, 10, 12, 14, 16, 20, 24)
]
_BY_DIMENSION = [
    FULL.but(features.upper(), features=features, n_components=count)
    for features in ("kpca", "pca")
    for count in range(2, 15, 2)
]

# fmt: off
EXHIBITS = (
    Exhibit("A Fig. 2", "A1", "row", "Mean RSS of the floor's own APs along one row of rooms"),
    Exhibit("A Fig. 4", "A3", "rps", "Mean RSS of every AP at five RPs"),
    *(Exhibit(f"A Fig. {number}", "A1", "groups", f"The subareas of {count} FCM centres",
              [RDFL.but("subareas", n_subareas=count)]) for number, count in ((6, 13), (7, 14))),
    *(Exhibit(f"A Fig. {number}", "A1", "cdf", f"{name} with and without subareas",
              [_DIVIDED[name], _ALONE[name]], "14 and 8 % within 1 m" if name == "KNN" else "",
              _WITHIN_1_M) for number, name in enumerate(_ALONE, 8)),
    Exhibit("A Fig. 11", "A1", "cdf", "Three matchers in subareas", [*_DIVIDED.values()],
            "fuzzy is best", _WITHIN_1_M),
    Exhibit("A Fig. 12", "A3", "apart", "Scans at four test points anywhere on the floor"),
    Exhibit("A Fig. 13", "A3", "cdf", "KNN with and without one AP selection for the whole floor",
            [papers.KNN.but("KNN with global selection", select_aps=True), papers.KNN],
            "it keeps 7 APs, and does worse"),
    Exhibit("A Fig. 14", "A3", "together", "Scans at four test points in one subarea", [RDFL]),
    Exhibit("A Fig. 15", "A3", "kept", "APs kept in each subarea", [RDFL], "4 to 7, mean 5.6"),
    *(Exhibit(f"A Fig. {number}", "A3", "cdf", f"{name} with and without AP selection",
              [_SELECTED[name], _DIVIDED[name]]) for number, name in enumerate(_ALONE, 16)),
    Exhibit("A Fig. 19", "A3", "cdf", "Three matchers after AP selection", _staged(*_ALONE),
            "fuzzy is best"),
    Exhibit("A Table 3", "A3", "times", "Time per fix before and after AP selection",
            [arm for name in _ALONE for arm in (_DIVIDED[name], _STAGED[name])]),
    Exhibit("A Fig. 20", "A2", "picks", "Test points given the wrong subarea", _PICKERS,
            "4 of 68 by either rule, so 94 % are right"),
    Exhibit("A Fig. 21", "A4", "cdf", "RDFL and fuzzy", _staged("RDFL", "fuzzy")),
    Exhibit("A Table 4", "A4", "errors", "RDFL and fuzzy", _staged_and_alone("fuzzy", "RDFL")),
    Exhibit("A Fig. 22", "A4", "cdf", "RDFL and FTM-KNN", _staged("RDFL", "FTM-KNN")),
    Exhibit("A Table 5", "A4", "errors", "RDFL and FTM-KNN", _staged_and_alone("FTM-KNN", "RDFL")),
    Exhibit("A Fig. 23", "A4", "cdf", "All six methods", _staged(*PRINTED_ERRORS)),
    Exhibit("A Table 6", "A4", "errors", "All six methods", _staged_and_alone(*PRINTED_ERRORS)),
    Exhibit("B Fig. 4", "B1", "curve", "Error against the spacing of RPs",
            [FULL.surveyed(FULL.label, spacing_m=spacing_m) for spacing_m in (1, 2, 3, 4)],
            "1 and 2 m are about equal", varied="survey.spacing_m"),
    Exhibit("B Fig. 5", "B1", "curve", "Fixes within 2 m against the scans at each RP",
            [FULL.surveyed(FULL.label, scans=count) for count in (5, 10, 20, 30, 60)],
            "no gain beyond 30", varied="survey.scans", metric="within_2m"),
    Exhibit("B Fig. 6", "B2", "curve", "Error against the number of APs", _BY_COUNT,
            "best at 14 stable APs, and at 16 by MaxMean", varied="n_aps"),
    Exhibit("B Fig. 7", "B2", "cdf", "14 stable APs and 16 by MaxMean",
            [_STABLE_ML, _MAX_MEAN_ML, FULL.but("KPCA-APC-ML, stable APs"),
             MAX_MEAN.but("KPCA-APC-ML, APs by MaxMean")], "80 and 70 % within 3 m",
            {_STABLE_ML.label: {3: 0.8}, _MAX_MEAN_ML.label: {3: 0.7}}),
    Exhibit("B Fig. 8", "B3", "curve", "Error against the number of components", _BY_DIMENSION,
            "both are best at 8", {"KPCA": {8: 1.76}}, "n_components"),
    Exhibit("B Fig. 9", "B3", "cdf", "KPCA and PCA with 8 components",
            [FULL.but("KPCA"), FULL.but("PCA", features="pca")], "94 and 80 % within 3 m",
            {"KPCA": {3: 0.94}, "PCA": {3: 0.8}}),
    Exhibit("B Table 1", "B4", "sigmas", "Mean error against the kernel width", _SIGMAS),
    Exhibit("B kernel width", "B4", "curve", "Table 1 as a curve", _SIGMAS, "best at 0.6",
            _PRINTED_SIGMAS, "sigma"),
    Exhibit("B Fig. 10", "B5", "groups", "Clusters at γ = 0.3, numbered at their exemplars",
            [FULL], "15 clusters"),
    Exhibit("B Fig. 11", "B5", "cdf", "Two ways to match a cluster",
            [FULL.but("member means"), FULL.but("exemplars", cluster_matching="exemplar")],
            "means are better"),
    Exhibit("B Fig. 12", "B6", "cdf", "The pipeline and its parts",
            [FULL, FULL.but("KPCA-ML", clusters=False), FULL.but("APC-ML", features="rss"), ML],
            "94 % within 3 m, and 38 % better than ML", {FULL.label: {3: 0.94}}),
)
# fmt: on
