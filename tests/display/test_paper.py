"""Tables and figures as a paper takes them."""

import re
import shutil
import subprocess

import matplotlib as mpl
import pypdfium2 as pdfium
import pytest

import wallwave as ww
from wallwave.display.figure_layout import chart_figure, map_figure
from wallwave.display.labels import key_label, metric_label
from wallwave.display.latex import to_tex
from wallwave.display.style import method_styles, render
from wallwave.display.table import Table, lowest
from wallwave.scoring.tables import score_table
from wallwave.sweeps.tables import sweep_table

NAMES = [
    r"[50% & \input{x} $_#^~",
    '*a--b "c" <d>|',
    "Zürich Łódź ąő ǻ Việt e\u0301",
    "σ=4 µΩ ά",
    "東京 Москва 📶\u200d\ufe0f",
    "a\n\nb\x00\x1b ﬁ½ ¨",
]
SMALL = {"conditions": "ideal", "test.points": 30, "survey.scans": 2}


@pytest.fixture(scope="module")
def result():
    scenario = ww.load_scenario("two-rooms", SMALL)
    return ww.run(scenario, methods=["knn", "wknn"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_tables_compile_and_fit_the_page(result, tmp_path):
    levels = {"receiver.noise_db": [1, 4]}
    sweep = ww.sweep(result.scenario, levels, trials=2, workers=1)
    every_letter = "".join(map(chr, [*range(0x500), *range(0x1E00, 0x2200)]))
    tables = [
        score_table(result),
        sweep_table(sweep),
        Table(NAMES, [[name] * 6 for name in NAMES], " ".join(NAMES), bold={(3, 0), (4, 1)}),
        Table(["level", *"abcdefghij"], [[str(n), *["12.34 ± 0.56"] * 10] for n in range(60)]),
    ]
    body = "\\clearpage\n".join(table.to_latex() for table in tables)
    body += "\\clearpage\\raggedright " + " ".join(map(to_tex, every_letter))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    assert not re.search("Overfull|too large", done.stdout), done.stdout
    text = " ".join(
        p.get_textpage().get_text_range() for p in pdfium.PdfDocument(tmp_path / "paper.pdf")
    )
    assert "scan noise" in text and "U+6771" in text and "50% &" in text


def test_the_best_method_is_bold_and_named_but_never_the_optimum(result):
    table = score_table(result)
    best, second = result.summary.mean_m.sort_values().index
    assert [table.rows[row][0] for row, column in table.bold if column == 1] == [best]
    assert rf"{best} & \textbf{{{result.summary.mean_m.min():.2f}}}" in table.to_latex()
    margin_m = result.summary.mean_m.max() - result.summary.mean_m.min()
    assert f"{best} has the lowest mean error, {margin_m:.2f} m" in table.caption
    assert f"below that of {second}" in table.caption
    assert lowest({"a": 1.001, "b": float("nan"), "c": 1.004, "d": 1.01}) == ["a", "c"]


def test_a_pdf_is_a_column_wide_without_type_3_fonts(result):
    settings = dict(mpl.rcParams)
    chart = chart_figure(lambda ax: ww.plot.cdf(result, ax=ax))
    maps = map_figure([lambda ax: ww.plot.error_map(result, ax=ax)] * 2, [(0, 0), (10, 5)])
    for figure in (chart, maps):
        pdf = render(figure, "pdf")
        assert b"/Type3" not in pdf and b"/FontFile2" in pdf
        assert pdfium.PdfDocument(pdf)[0].get_width() == pytest.approx(3.5 * 72)
    assert dict(mpl.rcParams) == settings


def test_curves_differ_without_colour():
    looks = method_styles(["wknn", "auto", "knn", "optimum", *"abcdefgh"], markers=True).values()
    assert (
        len({look["linestyle"] for look in looks}) == len({look["marker"] for look in looks}) == 12
    )


def test_labels_are_words():
    assert key_label("propagation.shadowing.sigma_db") == "shadowing SD (dB)"
    assert key_label("building.generate.width_m") == "building width (m)"
    assert metric_label("p90_m") == "90th percentile of error (m)"


def test_five_methods_with_intervals_stay_in_one_block():
    headers = ["site", "1-NN", "wknn", "fcm-rdfl", "kpca-apc-ml", "auto"]
    row = ["against 1-NN", *["10.83 ± 1.28"] * 2, *["7.55 ± 0.44"] * 3]
    assert Table(headers, [row]).to_latex().count(r"\begin{tabular}") == 1
