"""What the papers claim, as checks. A is the FCM-RDFL paper and B the KPCA-APC-ML paper."""

import math

from wallwave.claims.rules import ABOUT_EQUAL, HIGHER, LOWER, Arm, Check, Claim, Condition

AS_PUBLISHED = Condition("as published", "run as published")
DEFAULT_CONSTANTS = Condition("default constants", "the constants are the defaults", printed=False)
CONDITIONS = (
    AS_PUBLISHED,
    Condition("6 dB noise", "scans are noisy", {"receiver.noise_db": 6}),
    Condition("phones differ", "phones differ", {"changes.device.offset_sd_db": 6}),
    DEFAULT_CONSTANTS,
)

# Paper A's k-NN matches one fingerprint per RP.
KNN = Arm("KNN alone", "knn", {"average_scans": True})
BAYES = Arm("Bayes alone", "bayes")
FUZZY = Arm("fuzzy alone", "fcm-rdfl", {"ftm": False, "subareas": False, "select_aps": False})
RDFL = Arm("RDFL", "fcm-rdfl")
STAGES = {"subareas": True, "select_aps": True}
_STAGED_KNN = KNN.but("KNN", **STAGES)
_FTM_KNN = _STAGED_KNN.but("FTM-KNN", representation="ftm")
_STAGED_BAYES = BAYES.but("Bayes", **STAGES)

_A1 = tuple(
    Check(arm.but(arm.label.replace("alone", "in subareas"), subareas=True), arm, LOWER, "lower")
    for arm in (KNN, FUZZY, BAYES)
)
_FIRST_OF_14 = RDFL.but("first of 14 subareas", n_subareas=14, subareas_searched=1)
_A2 = (Check(_FIRST_OF_14, None, (0.9, math.inf), "94 %", "subarea_hit_rate"),)
_A3 = (
    Check(RDFL, None, (4, 7), "5.6", "mean_aps_per_subarea"),
    Check(KNN.but("KNN with global selection", select_aps=True), KNN, HIGHER, "higher"),
)
_A4 = (
    Check(RDFL, _FTM_KNN, LOWER, "2.58 / 2.70 m"),
    Check(RDFL, FUZZY.but("fuzzy", **STAGES), LOWER, "2.58 / 3.04 m"),
    Check(RDFL, _STAGED_KNN, LOWER, "2.58 / 3.78 m"),
    Check(RDFL, _STAGED_BAYES.but("FTM-Bayes", representation="ftm"), LOWER, "2.58 / 5.03 m"),
    Check(RDFL, _STAGED_BAYES, LOWER, "2.58 / 5.21 m"),
    Check(_FTM_KNN, _STAGED_KNN, LOWER, "2.70 / 3.78 m"),
)

FULL = Arm("KPCA-APC-ML", "kpca-apc-ml")
_GRID_2_M, _SCANS_30 = FULL.but("2 m"), FULL.but("30 scans")
_KPCA = FULL.but("8 KPCA components", n_components=8)
_PCA = _KPCA.but("8 PCA components", features="pca")
_SIGMA = FULL.but("σ = 0.6", sigma=0.6)
_MEANS = FULL.but("member means", gamma=0.3)
ML = FULL.but("ML", features="rss", clusters=False)

_B1 = (
    Check(FULL.surveyed("1 m grid", spacing_m=1), _GRID_2_M, ABOUT_EQUAL, "about equal"),
    Check(FULL.surveyed("3 m grid", spacing_m=3), _GRID_2_M, HIGHER, "higher"),
    Check(FULL.surveyed("4 m grid", spacing_m=4), _GRID_2_M, HIGHER, "higher"),
    Check(FULL.surveyed("5 scans", scans=5), _SCANS_30, LOWER, "lower", "within_2m"),
    Check(FULL.surveyed("60 scans", scans=60), _SCANS_30, ABOUT_EQUAL, "about equal", "within_2m"),
)
MAX_MEAN = FULL.but("16 by MaxMean", ap_ranking="maxmean", n_aps=16)
_B2 = (Check(FULL.but("14 stable APs", n_aps=14), MAX_MEAN, HIGHER, "80 / 70 %", "within_3m"),)
_B3 = (
    Check(_KPCA, _PCA, LOWER, "-14 %"),
    Check(_KPCA, _PCA, HIGHER, "94 / 80 %", "within_3m"),
    *(
        Check(arm, arm.but(str(count), n_components=count), LOWER, "lower")
        for arm in (_KPCA, _PCA)
        for count in (4, 14)
    ),
)
ERROR_M_BY_SIGMA = {0.2: 2.36, 0.4: 1.94, 0.6: 1.76, 0.8: 2.03, 1.0: 2.15}
_B4 = tuple(
    Check(_SIGMA, FULL.but(f"{sigma:g}", sigma=sigma), LOWER, f"1.76 / {error_m} m")
    for sigma, error_m in ERROR_M_BY_SIGMA.items()
    if sigma != 0.6
)
_B5 = (
    Check(_MEANS.but("γ = 0.3"), None, (12, 18), "15", "clusters"),
    Check(_MEANS, _MEANS.but("exemplars", cluster_matching="exemplar"), LOWER, "lower"),
)
_B6 = (
    Check(FULL.but("KPCA-ML", clusters=False), ML, LOWER, "lower"),
    Check(FULL.but("APC-ML", features="rss"), ML, LOWER, "lower"),
    Check(FULL, ML, LOWER, "-38 %"),
)

_MAX_MEAN_ML = ML.but("ML, APs by MaxMean", ap_ranking="maxmean", n_aps=16)
BASELINES = {
    "site-a": Check(KNN, None, (0.85 * 3.78, 1.15 * 3.78), "3.78 m"),
    "site-b": Check(_MAX_MEAN_ML, None, (0.85 * 0.7, 1.15 * 0.7), "70 %", "within_3m"),
}
"""The figure of its paper that each replica was matched to, and 15 % to either side."""

CLAIMS = (
    Claim("A1", "site-a", "Subareas improve KNN, fuzzy and Bayes", _A1),
    Claim("A2", "site-a", "The right subarea is picked for 94 % of fixes", _A2),
    Claim("A3", "site-a", "A subarea keeps 4-7 APs; one global selection hurts", _A3),
    Claim("A4", "site-a", "RDFL beats five rivals, and FTM improves KNN", _A4),
    Claim("B1", "site-b", "A 2 m grid and 30 scans are needed, and enough", _B1),
    Claim("B2", "site-b", "Stable AP selection beats MaxMean", _B2),
    Claim("B3", "site-b", "KPCA beats PCA, and both are best at 8 components", _B3),
    Claim("B4", "site-b", "The best kernel width is 0.6", _B4),
    Claim("B5", "site-b", "γ = 0.3 gives 15 clusters; their means beat exemplars", _B5),
    Claim("B6", "site-b", "KPCA and APC each improve ML, and so do both", _B6),
)
